# Learners that are not in the paper, on the splits of scene.yaml. To see both in one table:
#   insdif compare results/scene results/beyond-scene
datasets: [scene]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
learners:
  insdif:
  ridge:
  blend:
  mlknn:
  prior:
