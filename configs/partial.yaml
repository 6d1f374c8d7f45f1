# Learning from candidate labels. yeast-bp has real ones. The others are the journal's sets of under
# 1,000 examples: as they are, and then with false labels added. Every method is tuned, but for two
# on yeast-bp, where that would take longer than all the rest of the record.
datasets:
  - {name: yeast-bp, evaluation: {kind: cross-validation, folds: 5}}
  - flags
  - foodtruck
  - cal500
  - emotions
  - birds
  - genbase
  - medical
evaluation: {kind: cross-validation, folds: 10}
seed: 0
scale: minmax
metrics: [average_precision, ranking_loss, one_error, hamming_loss, micro_f1, macro_f1]
study:
  - false_labels: [1, 2, 3]
    datasets: [flags, foodtruck, cal500, emotions, birds, genbase, medical]
learners:  # `tune` is by average precision on three inner folds of the candidates
  pml_ni:
    params: {threshold_bias: true}  # see docs/learners.md
    tune: {grid: {alpha: [10, 100, 1000]}}
    skip_tuning: [yeast-bp]
  br:
    tune: {grid: {C: [0.01, 0.1, 1, 10]}}
  mlknn:
    tune: {grid: {n_neighbors: [3, 5, 10, 20, 40]}}
  camel:
    tune: {grid: {alpha: [0.1, 0.4], lambda2: [0.02, 0.1, 1]}}
    skip_tuning: [yeast-bp]
  insdif:
    tune: {grid: {ratio: [0.01, 0.05, 0.1, 0.2, 0.4, 0.8]}}
report: {against: pml_ni}
