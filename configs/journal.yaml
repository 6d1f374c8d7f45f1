# Published methods as a journal's reviewer expects them: ten folds on twelve sets, and tuned where
# their papers tune them. The grids of ecc, mlknn, insdif and glocal were widened after results were
# seen, and the others were fixed before any run. To add your method, see docs/own-method.md.
datasets:
  - flags
  - foodtruck
  - cal500
  - emotions
  - birds
  - genbase
  - medical
  - enron
  - scene
  - mulan-scene
  - yeast
  - slashdot
evaluation: {kind: cross-validation, folds: 10}
seed: 0
scale: minmax
metrics: [average_precision, ranking_loss, one_error, hamming_loss, micro_f1, macro_f1]
learners:  # `tune` is by average precision on three inner folds
  br:
    tune: {grid: {C: [0.1, 1, 10]}}
  ecc:
    tune: {grid: {C: [0.1, 1, 10, 100]}}
  rakel:
  mlknn:
    tune: {grid: {n_neighbors: [3, 5, 10, 20, 40]}}
  lift:
  ranksvm:
    params: {normalize: true}  # the raw kernel's values are too large to converge on
    tune: {grid: {degree: [1, 3, 8], C: [1, 10]}}
  insdif:
    tune: {grid: {ratio: [0.01, 0.05, 0.1, 0.2, 0.4, 0.8]}}
  llsf:
    tune: {grid: {alpha: [0.0009765625, 0.03125], beta: [0.03125, 0.125, 0.5]}}
  glocal:
    tune: {grid: {ridge: [0.125, 1, 8, 64]}}
  camel:
    tune: {grid: {alpha: [0.1, 0.4], lambda2: [0.02, 0.1, 1]}}
  pml_ni:
    params: {threshold_bias: true}  # see docs/learners.md
    tune: {grid: {alpha: [1, 10, 100]}}
  mlp:
    use: sklearn.neural_network:MLPClassifier
