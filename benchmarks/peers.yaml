# blend beside LightGBM per label and BOOMER, with their defaults and one thread: `make peers`.
# The peers are slow, so a set with no standard split gets one holdout in place of five folds.
like: benchmark
evaluation: {kind: holdout, test_share: 0.2}
metrics: [average_precision]
learners:
  blend:
  lightgbm: {use: "lightgbm:LGBMClassifier", one_vs_rest: true, params: {n_jobs: 1, verbose: -1}}
  boomer: {use: "boomer.py:Boomer"}
