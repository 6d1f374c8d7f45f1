# Zhang & Zhou 2007, on ML-kNN. For the verdicts: insdif compare mlknn2007 --published mlknn2007
datasets:
  - yeast
  - scene
  - {name: yahoo-arts, evaluation: &standard {kind: train-test}}
  - {name: yahoo-business, evaluation: *standard}
  - {name: yahoo-computers, evaluation: *standard}
  - {name: yahoo-education, evaluation: *standard}
  - {name: yahoo-entertainment, evaluation: *standard}
  - {name: yahoo-health, evaluation: *standard}
  - {name: yahoo-recreation, evaluation: *standard}
  - {name: yahoo-reference, evaluation: *standard}
  - {name: yahoo-science, evaluation: *standard}
  - {name: yahoo-social, evaluation: *standard}
  - {name: yahoo-society, evaluation: *standard}
evaluation: {kind: cross-validation, folds: 10}
seed: 0
learners:
  mlknn:
    params: {n_neighbors: 10}
  boostexter:
    params: {rounds: 500}
  adtboost:
    params: {rounds: 50}
  ranksvm:
    params: {degree: 8, solver: frank-wolfe}
