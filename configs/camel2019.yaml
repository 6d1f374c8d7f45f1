# Feng et al. 2019, on CAMEL. For the verdicts: insdif compare camel2019 --published camel2019
datasets:
  - cal500
  - emotions
  - genbase
  - medical
  - enron
  - scene
  - mulan-scene
  - yeast
  - yahoo-science
  - yahoo-arts
  - yahoo-business
evaluation: {kind: cross-validation, folds: 10}
seed: 0
scale: minmax  # The paper does not say. This is journal.yaml's, and was chosen before any run.
metrics: [one_error, hamming_loss, normalized_coverage, ranking_loss, average_precision, macro_f1, micro_f1]
learners:  # The grids are journal.yaml's. The paper's have 77 and 1,323 settings, on five folds.
  camel:
    tune: {grid: {alpha: [0.1, 0.4], lambda2: [0.02, 0.1, 1]}}
  llsf:
    tune: {grid: {alpha: [0.0009765625, 0.03125], beta: [0.03125, 0.125, 0.5]}}
  br:
  ecc:
    params: {n_chains: 30}
