datasets:
  - {path: posts.csv, text_column: body, tags_column: tags, time_column: day, group_column: author}
evaluation: {folds: 2}
study: {missing_labels: [0, 0.3]}
metrics: [micro_f1, recall_at_2]
learners:
  llsf: {params: {max_iter: 5}, threshold: 0.4}
  local_ridge: {title: Local}
  auto: {threshold: {precision: 0.5}}
