# Rank-SVM as it was solved in 2007 and solved to convergence, on the splits of scene.yaml.
datasets: [scene]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
learners:
  insdif:
  frank-wolfe:
    use: ranksvm
    params: {solver: frank-wolfe}
  converged:
    use: ranksvm
    params: {normalize: true}  # the raw kernel's values are too large to converge on
