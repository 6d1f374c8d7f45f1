datasets: [{path: posts.csv, text_column: body, tags_column: tags}]
evaluation: {kind: holdout, repeats: 2}
scale: minmax
metrics: [micro_f1, average_precision, precision_at_2]
learners:
  br: {threshold: macro_f1}
  cc:
  ecc: {params: {n_chains: 2}}
  rakel: {params: {k: 2}}
  lift:
  forest: {params: {n_estimators: 3}}
  ranksvm: {params: {solver: frank-wolfe, kernel: linear}}
  blend: {threshold: micro_f1}
