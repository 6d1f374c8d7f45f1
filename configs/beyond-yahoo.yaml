# Learners that are not in the paper, on the splits of yahoo.yaml. To see both in one table:
#   insdif compare results/yahoo results/beyond-yahoo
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
  ridge:
  blend:
  mlknn:
  prior:
