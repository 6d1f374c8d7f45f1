datasets:
  - {path: posts.csv, text_column: text, label_names: [rain, wind, hail], label_list: labels.csv}
evaluation: {folds: 2}
metrics: [micro_f1, average_precision]
learners:
  auto:
  prior:
