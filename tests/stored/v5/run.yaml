datasets:
  - {path: posts.csv, name: texts, text_column: body, tags_column: tags, time_column: ""}
  - {path: posts.csv, name: table, tags_column: tags, feature_columns: [length, likes], group_column: author}
evaluation: {folds: 2}
metrics: [micro_f1, precision_at_1]
learners:
  auto:
  br: {threshold: macro_f1}
