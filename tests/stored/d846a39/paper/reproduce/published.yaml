- citation: the experiments of run
  protocol: 10-fold cross-validation
  strict: true
  alpha: 0.05
  holm: false
  tolerance: {average_precision: 0.0035, micro_f1: 0.0035}
  fingerprints: {yeast: 58f0af4b82ce1901}
  results:
    yeast:
      mine:
        average_precision: [0.761, 0.017]
        micro_f1: [0.635, 0.019]
      prior:
        average_precision: [0.703, 0.012]
        micro_f1: [0.48, 0.012]
      br:
        average_precision: [0.762, 0.018]
        micro_f1: [0.634, 0.02]
      ecc:
        average_precision: [0.755, 0.016]
        micro_f1: [0.643, 0.018]
      rakel:
        average_precision: [0.765, 0.016]
        micro_f1: [0.639, 0.02]
      mlknn:
        average_precision: [0.767, 0.018]
        micro_f1: [0.649, 0.017]
      lift:
        average_precision: [0.773, 0.014]
        micro_f1: [0.651, 0.018]
      ranksvm:
        average_precision: [0.773, 0.011]
        micro_f1: [0.665, 0.016]
      insdif:
        average_precision: [0.772, 0.016]
        micro_f1: [0.652, 0.018]
      llsf:
        average_precision: [0.76, 0.016]
        micro_f1: [0.634, 0.017]
      glocal:
        average_precision: [0.762, 0.016]
        micro_f1: [0.635, 0.018]
      camel:
        average_precision: [0.773, 0.014]
        micro_f1: [0.652, 0.017]
      pml_ni:
        average_precision: [0.762, 0.017]
        micro_f1: [0.643, 0.017]
      mlp:
        average_precision: [0.766, 0.017]
        micro_f1: [0.638, 0.021]
  claims:
  - method: mine
    is: better
    against: [prior, ecc]
    datasets: [yeast]
    metrics: [average_precision]
  - method: mine
    is: worse
    against: [rakel, lift, ranksvm, insdif, camel, mlp]
    datasets: [yeast]
    metrics: [average_precision]
  - method: mine
    is: better
    against: [prior]
    datasets: [yeast]
    metrics: [micro_f1]
  - method: mine
    is: worse
    against: [mlknn, lift, ranksvm, insdif, camel, pml_ni]
    datasets: [yeast]
    metrics: [micro_f1]
