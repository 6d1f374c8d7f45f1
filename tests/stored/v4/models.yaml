datasets: [{path: posts.csv, text_column: body, tags_column: tags}]
scale: minmax
learners:
  auto:
  auto-precision: {use: auto, threshold: {precision: 0.6}}
  linear: {use: text_ridge, params: {max_exact: 10}}
  local_ridge: {calibrate: true, threshold: micro_f1}
  llsf:
  glocal: {params: {n_components: 2, n_factors: 2, max_iter: 2}}
  camel:
  pml_ni:
  ecc: {params: {n_chains: 2}}
  forest: {params: {n_estimators: 3}, calibrate: true}
