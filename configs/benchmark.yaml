# Today's baselines, untuned, on sixteen standard sets. To add your method: docs/own-method.md.
# A set uses its standard split where it has one, and otherwise five plain folds.
datasets:
  - yeast
  - scene
  - {name: mulan-scene, evaluation: &standard {kind: train-test}}
  - emotions
  - flags
  - {name: birds, evaluation: *standard}
  - cal500
  - foodtruck
  - genbase
  - medical
  - enron
  - slashdot
  - {name: corel5k, evaluation: *standard}
  - {name: bibtex, evaluation: *standard}
  - {name: yahoo-arts, evaluation: *standard}
  - {name: yahoo-science, evaluation: *standard}
evaluation: {kind: cross-validation, folds: 5}
seed: 0
scale: minmax  # for every learner and set, fixed before any was run
metrics: [average_precision, ranking_loss, hamming_loss, micro_f1, macro_f1]
learners:
  prior:
  insdif:
  mlknn:
  bsvm:
  ridge:
  br:
  cc:
  ecc:
  rakel:
  lift:
  forest:
  blend:
