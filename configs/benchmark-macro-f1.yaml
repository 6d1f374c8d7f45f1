# As benchmark.yaml, with every learner's cut chosen for macro F1 on held-out training scores.
like: benchmark
metrics: [macro_f1]
learners:
  insdif: &cut {threshold: macro_f1}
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
