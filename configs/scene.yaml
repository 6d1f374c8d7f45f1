# Table 2: the paper's 2,000 natural scenes (not Mulan's "scene").
datasets: [scene]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
paper_table: scene
learners:
  insdif:
    params: {ratio: 0.2}
  boostexter:
    params: {rounds: 500}
  adtboost:
    params: {rounds: 50}
  ranksvm:
    params: {solver: frank-wolfe}  # as in 2007; see solvers-scene.yaml
  cnmf:  # a reconstruction
  bsvm:
