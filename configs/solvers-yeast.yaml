# Rank-SVM as it was solved in 2007 and solved to convergence, on the splits of yeast.yaml.
datasets: [yeast]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
learners:
  insdif:
  frank-wolfe:
    use: ranksvm
    params: {solver: frank-wolfe}
  converged:
    use: ranksvm
