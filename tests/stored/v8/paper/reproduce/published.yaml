- citation: the experiments of run
  protocol: 2-fold cross-validation
  strict: true
  alpha: 0.05
  holm: false
  tolerance: {average_precision: 0.0035}
  fingerprints: {posts: 5db3d3c3b816191e, again: 1f765ff314e4e241}
  results:
    posts:
      mine:
        average_precision: [0.76, 0.029]
      prior:
        average_precision: [0.547, 0.001]
    again:
      mine:
        average_precision: [0.764, 0.02]
      prior:
        average_precision: [0.694, 0.039]
  claims: []
- citation: the experiments of run
  protocol: 2-fold cross-validation
  strict: true
  alpha: 0.05
  holm: false
  tolerance: {average_precision: 0.0035}
  fingerprints: {posts: 5db3d3c3b816191e, again: 1f765ff314e4e241}
  results:
    means over the data sets:
      mine:
        average_precision: [0.762, 0.003]
      prior:
        average_precision: [0.621, 0.104]
  claims: []
  means_over: [posts, again]
