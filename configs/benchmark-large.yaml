# As benchmark.yaml, on five large sets. docs/benchmark.md says what is left out, and why.
datasets:
  - {name: delicious, evaluation: &standard {kind: train-test}}
  - {name: tmc2007-500, evaluation: *standard}
  - ohsumed
  - reuters-k500
  - imdb
evaluation: {kind: cross-validation, folds: 5}
seed: 0
scale: minmax
metrics: [average_precision, ranking_loss, hamming_loss, micro_f1, macro_f1]
learners:
  prior:
  insdif: {skip: [imdb]}
  mlknn:
  bsvm: {skip: [imdb]}
  ridge: {skip: [imdb]}
  br:
  cc:
  ecc:
  rakel:
  lift: {skip: [delicious, tmc2007-500, imdb]}
  forest: {skip: [imdb]}
  blend: {skip: [imdb]}
