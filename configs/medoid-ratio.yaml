# The paper's first footnote: ratios from 20% to 80% make no significant difference.
datasets: [yeast, scene]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
learners:
  insdif:
    sweep: {ratio: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]}
