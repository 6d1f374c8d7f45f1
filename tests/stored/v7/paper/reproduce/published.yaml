- citation: the experiments of run
  protocol: 2-fold cross-validation
  strict: true
  alpha: 0.05
  holm: false
  tolerance: {micro_f1: 0.0035, average_precision: 0.0035}
  fingerprints: {posts: 5db3d3c3b816191e}
  results:
    posts:
      auto:
        micro_f1: [0.719, 0.05]
        average_precision: [0.887, 0.01]
      prior:
        micro_f1: [0.0, 0.0]
        average_precision: [0.547, 0.001]
  claims:
  - method: auto
    is: better
    against: [prior]
    datasets: [posts]
    metrics: [average_precision]
