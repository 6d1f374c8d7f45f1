datasets: [{path: posts.csv, text_column: text, tags_column: tags}]
evaluation: {folds: 2}
learners:
  text_ridge:
  prior:
