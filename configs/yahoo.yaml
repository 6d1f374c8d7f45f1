# Table 1: eleven sets of web pages, each on its fixed split.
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
paper_table: yahoo
learners:
  insdif:
    params: {ratio: 0.2}
  boostexter:
    params: {rounds: 500}
  adtboost:
    params: {rounds: 50}
  ranksvm:
    params: {solver: frank-wolfe}  # as in 2007; see solvers-yahoo.yaml
  cnmf:  # a reconstruction
  bsvm:
