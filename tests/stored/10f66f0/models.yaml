datasets: [{path: posts.csv, text_column: body, tags_column: tags}]
learners:
  auto:
  auto-precision: {use: auto, threshold: {precision: 0.6}}
  br: {threshold: macro_f1}
  ridge: {params: {solver: cholesky}}
