# As benchmark.yaml, with each threshold chosen for micro F1 on out-of-fold training scores.
like: benchmark
metrics: [micro_f1]
learners:
  insdif: &threshold {threshold: micro_f1}
  mlknn: *threshold
  bsvm: *threshold
  ridge: *threshold
  br: *threshold
  cc: *threshold
  ecc: *threshold
  rakel: *threshold
  lift: *threshold
  forest: *threshold
  blend: *threshold
