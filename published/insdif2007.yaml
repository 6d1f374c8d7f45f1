# A run whose config has `paper_table` is judged by the table whose `record` has that name.
# The tolerances are this project's. The paper's folds are unknown, so the ten-fold tables allow one
# published deviation. Yahoo's split is known and its deviation is across data sets, so it has
# fixed margins.
- table: 1
  citation: &citation >-
    Min-Ling Zhang and Zhi-Hua Zhou, "Multi-label learning by instance differentiation", AAAI 2007
  protocol: means over eleven data sets, each with 2,000 training and 3,000 test pages
  evaluation: {kind: train-test}
  test: paired-t
  record: yahoo
  tolerance: {hamming_loss: 0.002, one_error: 0.012, coverage: 0.15, ranking_loss: 0.006, average_precision: 0.008}
  means_over:
    - yahoo-arts
    - yahoo-business
    - yahoo-computers
    - yahoo-education
    - yahoo-entertainment
    - yahoo-health
    - yahoo-recreation
    - yahoo-reference
    - yahoo-science
    - yahoo-social
    - yahoo-society
  fingerprints:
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
  settings: &settings  # Other parameters do not change the method.
    insdif: {ratio: 0.2, n_medoids: null, bags: prototypes, distance: hausdorff, scale: none}
    boostexter: {rounds: 500, smoothing: 0.5, scale: none}
    adtboost: {rounds: 50, smoothing: 1, scale: none}
    ranksvm: {C: 1, kernel: poly, degree: 8, gamma: 1, coef0: 1, normalize: false, solver: frank-wolfe, rounds: 50, scale: none}
    cnmf: {C: 100, iterations: 10, start: frequencies, similarity: cosine, scale: none}
    bsvm: {C: null, top_label: true, tol: 0.001, scale: none}
  matched: &matched
    boostexter: smoothing
    adtboost: smoothing
    ranksvm: solver
    cnmf: iteration count
    bsvm: top-label rule
  # Regular grids. They were set after prototypes had shown where these methods' figures lie.
  readings: &readings
    boostexter: {smoothing: [0.25, 0.5, 1, 2]}
    adtboost: {smoothing: [0.25, 0.5, 1, 2]}
    ranksvm: [{rounds: [2, 4, 8, 16, 32, 50]}, {solver: [coordinate]}]
    cnmf: {iterations: [1, 3, 10, 30, 100], start: [frequencies, random], similarity: [cosine, centred]}
    bsvm: {top_label: [true, false]}
  results:
    yahoo:
      insdif:     {hamming_loss: [0.039, 0.013], one_error: [0.381, 0.118], coverage: [4.545, 1.285], ranking_loss: [0.102, 0.037], average_precision: [0.686, 0.091]}
      boostexter: {hamming_loss: [0.046, 0.016], one_error: [0.446, 0.139], coverage: [4.213, 1.313], ranking_loss: [0.103, 0.040], average_precision: [0.638, 0.108]}
      adtboost:   {hamming_loss: [0.043, 0.013], one_error: [0.461, 0.137], coverage: [4.083, 1.191], average_precision: [0.632, 0.105]}
      ranksvm:    {hamming_loss: [0.043, 0.014], one_error: [0.440, 0.143], coverage: [7.508, 2.396], ranking_loss: [0.193, 0.065], average_precision: [0.605, 0.117]}
      cnmf:       {one_error: [0.509, 0.142], coverage: [6.717, 1.588], ranking_loss: [0.171, 0.058], average_precision: [0.561, 0.114]}
      bsvm:       {hamming_loss: [0.042, 0.015], one_error: [0.375, 0.119], coverage: [6.919, 1.767], ranking_loss: [0.168, 0.047], average_precision: [0.660, 0.093]}
  known_gaps:
    - method: ranksvm
      metrics: [one_error, coverage, ranking_loss, average_precision]
      reason: >-
        the authors' solver probably made less progress. Stopped after fewer rounds, ours passes
        through these figures.
    - method: cnmf
      metrics: [one_error, coverage, ranking_loss, average_precision]
      reason: >-
        it is a reconstruction, and the paper states neither its start, its similarity nor its
        iterations. Other readings of those span these figures.
  claims:
    - {method: insdif, is: better, metrics: [hamming_loss, average_precision], against: [boostexter, adtboost, ranksvm, cnmf, bsvm]}
    - {method: insdif, is: worse, metrics: [one_error], against: [bsvm]}
    - {method: insdif, is: worse, metrics: [coverage], against: [boostexter, adtboost]}
    - {method: insdif, is: not_worse, metrics: [one_error], against: [boostexter, adtboost, ranksvm, cnmf]}
    - {method: insdif, is: not_worse, metrics: [coverage], against: [ranksvm, cnmf, bsvm]}
    - {method: insdif, is: level, metrics: [ranking_loss], against: [boostexter]}
    - {method: insdif, is: better, metrics: [ranking_loss], against: [ranksvm, cnmf, bsvm]}

- table: 2
  citation: *citation
  protocol: 10-fold cross-validation
  evaluation: {kind: cross-validation, folds: 10}
  test: paired-t
  record: scene
  tolerance: std
  fingerprints:
    scene: "96432ebed099500a"
  settings: *settings
  matched: *matched
  readings: *readings
  results:
    scene:
      insdif:     {hamming_loss: [0.152, 0.016], one_error: [0.259, 0.030], coverage: [0.834, 0.091], ranking_loss: [0.140, 0.018], average_precision: [0.830, 0.019]}
      boostexter: {hamming_loss: [0.179, 0.015], one_error: [0.311, 0.041], coverage: [0.939, 0.092], ranking_loss: [0.168, 0.020], average_precision: [0.798, 0.024]}
      adtboost:   {hamming_loss: [0.193, 0.014], one_error: [0.375, 0.049], coverage: [1.102, 0.111], average_precision: [0.755, 0.027]}
      ranksvm:    {hamming_loss: [0.253, 0.055], one_error: [0.491, 0.135], coverage: [1.382, 0.381], ranking_loss: [0.278, 0.096], average_precision: [0.682, 0.092]}
      cnmf:       {one_error: [0.635, 0.049], coverage: [1.741, 0.137], ranking_loss: [0.370, 0.032], average_precision: [0.585, 0.030]}
      bsvm:       {hamming_loss: [0.202, 0.015], one_error: [0.388, 0.038], coverage: [1.066, 0.093], ranking_loss: [0.196, 0.022], average_precision: [0.753, 0.025]}
  known_gaps:
    - method: cnmf
      metrics: [one_error, coverage, ranking_loss, average_precision]
      reason: >-
        it is a reconstruction, whose similarity is the likely cause. The plain cosine falls short
        of these figures, and that of centred features passes them.
  claims:
    - {method: insdif, is: better, against: [boostexter, adtboost, ranksvm, cnmf, bsvm]}
    - {method: boostexter, is: better, against: [adtboost, ranksvm, cnmf, bsvm]}

- table: 3
  citation: *citation
  protocol: 10-fold cross-validation
  evaluation: {kind: cross-validation, folds: 10}
  test: paired-t
  record: yeast
  tolerance: std
  fingerprints:
    yeast: "58f0af4b82ce1901"
  settings: *settings
  matched: *matched
  readings: *readings
  results:
    yeast:
      insdif:     {hamming_loss: [0.189, 0.010], one_error: [0.214, 0.030], coverage: [6.288, 0.240], ranking_loss: [0.163, 0.017], average_precision: [0.774, 0.019]}
      boostexter: {hamming_loss: [0.220, 0.011], one_error: [0.278, 0.034], coverage: [6.550, 0.243], ranking_loss: [0.186, 0.015], average_precision: [0.737, 0.022]}
      adtboost:   {hamming_loss: [0.207, 0.010], one_error: [0.244, 0.035], coverage: [6.390, 0.203], average_precision: [0.744, 0.025]}
      ranksvm:    {hamming_loss: [0.207, 0.013], one_error: [0.243, 0.039], coverage: [7.090, 0.503], ranking_loss: [0.195, 0.021], average_precision: [0.749, 0.026]}
      cnmf:       {one_error: [0.354, 0.184], coverage: [7.930, 1.089], ranking_loss: [0.268, 0.062], average_precision: [0.668, 0.093]}
      bsvm:       {hamming_loss: [0.199, 0.009], one_error: [0.227, 0.032], coverage: [7.220, 0.338], ranking_loss: [0.201, 0.019], average_precision: [0.749, 0.021]}
  claims:
    - {method: insdif, is: better, against: [boostexter, adtboost, ranksvm, cnmf, bsvm]}
