datasets: [{path: posts.csv, text_column: body, tags_column: tags}]
scale: standard
learners:
  insdif: {threshold: cardinality}
  boostexter: {params: {rounds: 5}}
  adtboost: {params: {rounds: 5}, threshold: 0.1}
  ranksvm: {params: {kernel: rbf}}
  bsvm: {scale: minmax}
  mlknn: {tune: {grid: {n_neighbors: [3, 5]}}, threshold: micro_f1}
  ridge: {threshold: macro_f1, scale: l2}
  br: {threshold: macro_f1}
  cc: {scale: none}
  ecc: {params: {n_chains: 2, max_samples: 0.3}}
  ecc-threshold: {use: ecc, params: {n_chains: 4}, threshold: cardinality}
  rakel: {params: {k: 2}}
  lift:
  forest: {params: {n_estimators: 3}, scale: none}
  prior:
