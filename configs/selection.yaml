# Feature selection as its papers report it: ML-kNN on the best 2 to 20% of the features. The sets
# are the journal's that have at least 60 features.
datasets: [cal500, emotions, birds, genbase, medical, enron, scene, mulan-scene, yeast, slashdot]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
scale: minmax
metrics: [average_precision, ranking_loss, hamming_loss, macro_f1]
study: {kept_features: [0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.14, 0.16, 0.18, 0.2]}
learners:
  scls: {use: mlknn, title: SCLS, select: {use: scls}}
  d2f: {use: mlknn, title: D2F, select: {use: d2f}}
  lrfs: {use: mlknn, title: LRFS, select: {use: lrfs}}
  rfs: {use: mlknn, title: RFS, select: {use: rfs}}
  random: {use: mlknn, title: Random, select: {use: random}}
