# The paper's six methods on Scene, with 217 rows' labels moved back to their own images.
datasets: [scene-aligned]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
learners:
  insdif:
    params: {ratio: 0.2}
  boostexter:
    params: {rounds: 500}
  adtboost:
    params: {rounds: 50}
  ranksvm:
    params: {solver: frank-wolfe}
  cnmf:
  bsvm:
