datasets:
  - {path: posts.csv, name: texts, text_column: body, tags_column: tags, group_column: author}
  - {path: posts.csv, name: table, tags_column: tags, ignore_columns: [body, day, author]}
  - {path: posts.csv, name: again, tags_column: tags, feature_columns: [length, likes], evaluation: {kind: holdout}}
evaluation: {folds: 2, repeats: 2}
metrics: [micro_f1, precision_at_1, ndcg_at_3]
learners:
  auto:
  ridge: {params: {solver: eigen}, threshold: macro_f1}
  mlknn: {tune: {grid: {n_neighbors: [2, 4]}, metric: precision_at_1}}
