# Learners that are not in the paper, on the splits of yeast.yaml. To see both in one table:
#   insdif compare results/yeast results/beyond-yeast
datasets: [yeast]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
learners:
  insdif:
  ridge:
  blend:
  mlknn:
  prior:
