# blend beside LightGBM per label and BOOMER: `make peers`. The peers have their
# defaults, but for one thread and BOOMER's own seed, which cannot be 0.
like: benchmark
learners:
  blend:
  lightgbm: {use: "lightgbm:LGBMClassifier", one_vs_rest: true, params: {n_jobs: 1, verbose: -1}}
  boomer:
    use: "mlrl.boosting:BoomerClassifier"
    params:
      random_state: 1
      parallel_prediction: "false"
      parallel_rule_refinement: "false"
      parallel_statistic_update: "false"
