name: mixed
datasets:
  - {name: a, path: a-train.csv, test_path: a-test.csv, label_count: 3}
  - {name: "=b", path: b-train.csv, test_path: b-test.csv, label_names: [rain, wind, hail]}
evaluation: {kind: train-test}
scale: minmax
learners:
  insdif:
  cnmf:
  ranksvm: {params: {kernel: linear, max_iter: 1}}
  mine: {use: "mine.py:Frequent"}
  logistic: {use: "sklearn.linear_model:LogisticRegression", one_vs_rest: true}
