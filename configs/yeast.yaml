# Table 3: gene functions. The data ships with insdif.
datasets: [yeast]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
paper_table: yeast
learners:
  insdif:
    params: {ratio: 0.2}
  boostexter:
    params: {rounds: 500}
  adtboost:
    params: {rounds: 50}
  ranksvm:
    params: {solver: frank-wolfe}  # as in 2007; see solvers-yeast.yaml
  cnmf:  # a reconstruction
  bsvm:
