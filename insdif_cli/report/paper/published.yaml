# Zhang & Zhou, "Multi-label learning by instance differentiation", AAAI 2007.
#
# rows       The paper's [mean, standard deviation] for each of `metrics`; null where it has N/A.
# tolerance  This project's rule for calling a cell reproduced. The paper's folds are unknown, so
#            the ten-fold tables allow one published deviation. Yahoo's split is known and its
#            deviation is across data sets, so it has fixed margins.
# data       Fingerprints of the paper's data sets (datasets/hashing.py).
citation: >-
  Min-Ling Zhang and Zhi-Hua Zhou, "Multi-label learning by instance differentiation", AAAI 2007
metrics: [hamming_loss, one_error, coverage, ranking_loss, average_precision]
tables:
  yahoo:
    number: 1
    evaluation: {kind: train-test}
    data:
      yahoo-arts: "9a5ddc41fa57a6aa"
      yahoo-business: "3a61ac1f34caa894"
      yahoo-computers: "d222cf6b0ae3f1f8"
      yahoo-education: "fa6060ca0a79ce77"
      yahoo-entertainment: "922edee9b2c21f72"
      yahoo-health: "b8b01bd2190ecd1b"
      yahoo-recreation: "588027e09f57c6fd"
      yahoo-reference: "8c66edf17bf89f3d"
      yahoo-science: "413764de47defc60"
      yahoo-social: "72249ae1ea4a9b54"
      yahoo-society: "9707ae2c885b8ce7"
    tolerance: [0.002, 0.012, 0.15, 0.006, 0.008]
    rows:
      insdif:     [[0.039, 0.013], [0.381, 0.118], [4.545, 1.285], [0.102, 0.037], [0.686, 0.091]]
      boostexter: [[0.046, 0.016], [0.446, 0.139], [4.213, 1.313], [0.103, 0.040], [0.638, 0.108]]
      adtboost:   [[0.043, 0.013], [0.461, 0.137], [4.083, 1.191], null,           [0.632, 0.105]]
      ranksvm:    [[0.043, 0.014], [0.440, 0.143], [7.508, 2.396], [0.193, 0.065], [0.605, 0.117]]
      cnmf:       [null,           [0.509, 0.142], [6.717, 1.588], [0.171, 0.058], [0.561, 0.114]]
      bsvm:       [[0.042, 0.015], [0.375, 0.119], [6.919, 1.767], [0.168, 0.047], [0.660, 0.093]]
  scene:
    number: 2
    evaluation: {kind: cross-validation, folds: 10}
    data:
      scene: "96432ebed099500a"
    tolerance: std
    rows:
      insdif:     [[0.152, 0.016], [0.259, 0.030], [0.834, 0.091], [0.140, 0.018], [0.830, 0.019]]
      boostexter: [[0.179, 0.015], [0.311, 0.041], [0.939, 0.092], [0.168, 0.020], [0.798, 0.024]]
      adtboost:   [[0.193, 0.014], [0.375, 0.049], [1.102, 0.111], null,           [0.755, 0.027]]
      ranksvm:    [[0.253, 0.055], [0.491, 0.135], [1.382, 0.381], [0.278, 0.096], [0.682, 0.092]]
      cnmf:       [null,           [0.635, 0.049], [1.741, 0.137], [0.370, 0.032], [0.585, 0.030]]
      bsvm:       [[0.202, 0.015], [0.388, 0.038], [1.066, 0.093], [0.196, 0.022], [0.753, 0.025]]
  yeast:
    number: 3
    evaluation: {kind: cross-validation, folds: 10}
    data:
      yeast: "58f0af4b82ce1901"
    tolerance: std
    rows:
      insdif:     [[0.189, 0.010], [0.214, 0.030], [6.288, 0.240], [0.163, 0.017], [0.774, 0.019]]
      boostexter: [[0.220, 0.011], [0.278, 0.034], [6.550, 0.243], [0.186, 0.015], [0.737, 0.022]]
      adtboost:   [[0.207, 0.010], [0.244, 0.035], [6.390, 0.203], null,           [0.744, 0.025]]
      ranksvm:    [[0.207, 0.013], [0.243, 0.039], [7.090, 0.503], [0.195, 0.021], [0.749, 0.026]]
      cnmf:       [null,           [0.354, 0.184], [7.930, 1.089], [0.268, 0.062], [0.668, 0.093]]
      bsvm:       [[0.199, 0.009], [0.227, 0.032], [7.220, 0.338], [0.201, 0.019], [0.749, 0.021]]

# The settings that stand for the paper's. Other parameters do not change the method.
settings:
  insdif: {ratio: 0.2, n_medoids: null, bags: prototypes, distance: hausdorff}
  boostexter: {rounds: 500, smoothing: 0.5}
  adtboost: {rounds: 50, smoothing: 1}
  ranksvm: {C: 1, kernel: poly, degree: 8, gamma: 1, coef0: 1, normalize: false, solver: frank-wolfe}
  cnmf: {C: 100, iterations: 10}
  bsvm: {C: null, top_label: true, tol: 0.001}

# Left out of the paper, and chosen by their fit to its tables.
matched_to_the_paper:
  boostexter: smoothing
  adtboost: smoothing
  ranksvm: solver
  cnmf: iteration count
  bsvm: top-label rule

# Cells known to lie outside their tolerance. `--check` holds them to results/reference instead.
known_gaps:
  - table: yahoo
    learner: ranksvm
    metrics: [one_error, coverage, ranking_loss, average_precision]
    reason: >-
      the solver of 2007 stops far from the optimum, so details that were never published decide
      where it ends. It comes nearer to these cells than a converged one, but does not reach them.
  - table: yahoo
    learner: cnmf
    metrics: [one_error, coverage, ranking_loss, average_precision]
    reason: it is a reconstruction, made without CNMF's paper or code.
  - table: scene
    learner: cnmf
    metrics: [one_error, coverage, ranking_loss, average_precision]
    reason: >-
      it is a reconstruction, made without CNMF's paper or code, and its cosine similarity barely
      tells these images apart. It ranks about as well as label frequencies alone.

# The paper's conclusions from paired t-tests at 0.05. `level` is no significant difference, and
# `not_worse` is better or level. A pair with an N/A cell makes no claim.
claims:
  yahoo:
    - {learner: insdif, is: better, metrics: [hamming_loss, average_precision], against: [boostexter, adtboost, ranksvm, cnmf, bsvm]}
    - {learner: insdif, is: worse, metrics: [one_error], against: [bsvm]}
    - {learner: insdif, is: worse, metrics: [coverage], against: [boostexter, adtboost]}
    - {learner: insdif, is: not_worse, metrics: [one_error], against: [boostexter, adtboost, ranksvm, cnmf]}
    - {learner: insdif, is: not_worse, metrics: [coverage], against: [ranksvm, cnmf, bsvm]}
    - {learner: insdif, is: level, metrics: [ranking_loss], against: [boostexter]}
    - {learner: insdif, is: better, metrics: [ranking_loss], against: [ranksvm, cnmf, bsvm]}
  scene:
    - {learner: insdif, is: better, metrics: all, against: [boostexter, adtboost, ranksvm, cnmf, bsvm]}
    - {learner: boostexter, is: better, metrics: all, against: [adtboost, ranksvm, cnmf, bsvm]}
  yeast:
    - {learner: insdif, is: better, metrics: all, against: [boostexter, adtboost, ranksvm, cnmf, bsvm]}
