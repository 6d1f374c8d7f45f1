# Learning from candidate labels. yeast-bp has real ones. The others are the journal's sets of under
# 1,000 examples: as they are, and then with false labels added. Every method has its authors'
# settings, since tuning PML-NI on yeast-bp would take most of an hour.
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
learners:
  pml_ni:
    params: {threshold_bias: true}  # see docs/learners.md
  pml_ni-noise:  # With its authors' gamma, its model of the false labels stays zero.
    use: pml_ni
    title: PML-NI (gamma 0.1)
    params: {threshold_bias: true, gamma: 0.1}
    skip: [yeast-bp]  # which would take hours
  br:
  mlknn:
  camel:
  insdif:
report: {against: pml_ni}
