# Does ridge's lead over INSDIF hold on data that played no part in its design?
datasets: [emotions, medical, flags, mulan-scene]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
scale: minmax  # emotions and flags mix units, and both learners rest on distances
learners:
  insdif:
  ridge:
