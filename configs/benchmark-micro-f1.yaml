# As benchmark.yaml, with every learner's cut chosen for micro F1 on held-out training scores.
like: benchmark
metrics: [micro_f1]
learners:
  insdif: &cut {threshold: micro_f1}
  mlknn: *cut
  bsvm: *cut
  ridge: *cut
  br: *cut
  cc: *cut
  ecc: *cut
  rakel: *cut
  lift: *cut
  forest: *cut
  blend: *cut
