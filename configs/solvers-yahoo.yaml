# Rank-SVM as it was solved in 2007 and solved to convergence, on the splits of yahoo.yaml.
datasets:
  - yahoo-arts
  - yahoo-business
  - yahoo-computers
  - yahoo-education
  - yahoo-entertainment
  - yahoo-health
  - yahoo-recreation
  - yahoo-reference
  - yahoo-science
  - yahoo-social
  - yahoo-society
evaluation: {kind: train-test}
seed: 0
learners:
  insdif:
  frank-wolfe:
    use: ranksvm
    params: {solver: frank-wolfe}
  converged:
    use: ranksvm
