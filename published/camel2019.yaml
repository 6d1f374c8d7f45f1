# The paper prints "Coverage". That it is divided by the number of labels is inferred from its size.
citation: Lei Feng, Bo An and Shuo He, "Collaboration based multi-label learning", AAAI 2019
protocol: >-
  10-fold cross-validation, with CAMEL and LLSF tuned on five inner folds, and with Mulan's BR and ECC
  on logistic regression; the scaling of features is not stated
evaluation: {kind: cross-validation, folds: 10}
record: camel2019
tolerance: std
settings:
  ecc: {n_chains: 30}
# Regular grids: points of the paper's own grids without tuning, both scalings, and weaker penalties
# for logistic regression. They were set after the misses had been seen. To bound the time, CAMEL
# has readings only where it misses more than macro F1.
readings:
  camel:
    alpha: [0.1]
    lambda2: [0.01, 0.1, 1]
    scale: [none, minmax]
    datasets: [emotions, genbase, medical, yahoo-science, yahoo-arts]
  llsf: {alpha: [0.0009765625], beta: [0.0078125, 0.03125, 0.125, 0.5], scale: [none, minmax]}
  br: {C: [1, 100, 10000], scale: [none, minmax]}
  ecc: {C: [100]}
results:
  cal500:
    camel: {one_error: [0.129, 0.053], hamming_loss: [0.136, 0.005], normalized_coverage: [0.752, 0.019], ranking_loss: [0.177, 0.009], average_precision: [0.515, 0.018], macro_f1: [0.180, 0.032], micro_f1: [0.337, 0.017]}
    llsf:  {one_error: [0.138, 0.050], hamming_loss: [0.138, 0.006], normalized_coverage: [0.778, 0.025], ranking_loss: [0.184, 0.012], average_precision: [0.507, 0.021], macro_f1: [0.180, 0.031], micro_f1: [0.325, 0.015]}
    br:    {one_error: [0.893, 0.038], hamming_loss: [0.189, 0.005], normalized_coverage: [0.786, 0.015], ranking_loss: [0.233, 0.007], average_precision: [0.345, 0.018], macro_f1: [0.167, 0.019], micro_f1: [0.339, 0.016]}
    ecc:   {one_error: [0.295, 0.036], hamming_loss: [0.154, 0.005], normalized_coverage: [0.796, 0.019], ranking_loss: [0.219, 0.007], average_precision: [0.442, 0.014], macro_f1: [0.236, 0.027], micro_f1: [0.364, 0.015]}
  emotions:
    camel: {one_error: [0.292, 0.052], hamming_loss: [0.203, 0.021], normalized_coverage: [0.312, 0.031], ranking_loss: [0.180, 0.032], average_precision: [0.788, 0.035], macro_f1: [0.625, 0.052], micro_f1: [0.649, 0.041]}
    llsf:  {one_error: [0.412, 0.051], hamming_loss: [0.267, 0.022], normalized_coverage: [0.362, 0.032], ranking_loss: [0.245, 0.033], average_precision: [0.716, 0.035], macro_f1: [0.615, 0.056], micro_f1: [0.637, 0.049]}
    br:    {one_error: [0.284, 0.077], hamming_loss: [0.216, 0.028], normalized_coverage: [0.319, 0.026], ranking_loss: [0.182, 0.030], average_precision: [0.783, 0.040], macro_f1: [0.620, 0.044], micro_f1: [0.639, 0.050]}
    ecc:   {one_error: [0.296, 0.074], hamming_loss: [0.214, 0.027], normalized_coverage: [0.310, 0.029], ranking_loss: [0.172, 0.031], average_precision: [0.789, 0.036], macro_f1: [0.622, 0.043], micro_f1: [0.642, 0.046]}
  genbase:
    camel: {one_error: [0.001, 0.001], hamming_loss: [0.001, 0.001], normalized_coverage: [0.012, 0.005], ranking_loss: [0.001, 0.001], average_precision: [0.997, 0.003], macro_f1: [0.971, 0.030], micro_f1: [0.988, 0.012]}
    llsf:  {one_error: [0.002, 0.005], hamming_loss: [0.001, 0.001], normalized_coverage: [0.021, 0.006], ranking_loss: [0.002, 0.003], average_precision: [0.997, 0.005], macro_f1: [0.971, 0.031], micro_f1: [0.992, 0.003]}
    br:    {one_error: [0.017, 0.016], hamming_loss: [0.002, 0.002], normalized_coverage: [0.014, 0.006], ranking_loss: [0.003, 0.004], average_precision: [0.988, 0.008], macro_f1: [0.951, 0.029], micro_f1: [0.978, 0.014]}
    ecc:   {one_error: [0.010, 0.013], hamming_loss: [0.009, 0.004], normalized_coverage: [0.013, 0.003], ranking_loss: [0.002, 0.002], average_precision: [0.991, 0.008], macro_f1: [0.928, 0.037], micro_f1: [0.907, 0.035]}
  medical:
    camel: {one_error: [0.110, 0.021], hamming_loss: [0.011, 0.001], normalized_coverage: [0.028, 0.012], ranking_loss: [0.016, 0.008], average_precision: [0.917, 0.017], macro_f1: [0.779, 0.043], micro_f1: [0.835, 0.019]}
    llsf:  {one_error: [0.120, 0.020], hamming_loss: [0.010, 0.002], normalized_coverage: [0.031, 0.014], ranking_loss: [0.019, 0.010], average_precision: [0.912, 0.015], macro_f1: [0.769, 0.057], micro_f1: [0.823, 0.027]}
    br:    {one_error: [0.322, 0.055], hamming_loss: [0.026, 0.003], normalized_coverage: [0.113, 0.030], ranking_loss: [0.091, 0.027], average_precision: [0.750, 0.036], macro_f1: [0.640, 0.060], micro_f1: [0.611, 0.032]}
    ecc:   {one_error: [0.156, 0.037], hamming_loss: [0.011, 0.002], normalized_coverage: [0.034, 0.012], ranking_loss: [0.022, 0.010], average_precision: [0.884, 0.023], macro_f1: [0.755, 0.054], micro_f1: [0.796, 0.023]}
  enron:
    camel: {one_error: [0.207, 0.038], hamming_loss: [0.045, 0.003], normalized_coverage: [0.239, 0.028], ranking_loss: [0.079, 0.028], average_precision: [0.718, 0.025], macro_f1: [0.325, 0.044], micro_f1: [0.580, 0.023]}
    llsf:  {one_error: [0.250, 0.042], hamming_loss: [0.048, 0.002], normalized_coverage: [0.283, 0.023], ranking_loss: [0.107, 0.009], average_precision: [0.682, 0.028], macro_f1: [0.292, 0.043], micro_f1: [0.534, 0.025]}
    br:    {one_error: [0.646, 0.023], hamming_loss: [0.111, 0.006], normalized_coverage: [0.580, 0.023], ranking_loss: [0.304, 0.014], average_precision: [0.388, 0.016], macro_f1: [0.236, 0.016], micro_f1: [0.359, 0.015]}
    ecc:   {one_error: [0.421, 0.034], hamming_loss: [0.067, 0.002], normalized_coverage: [0.291, 0.020], ranking_loss: [0.118, 0.008], average_precision: [0.557, 0.015], macro_f1: [0.303, 0.030], micro_f1: [0.452, 0.015]}
  scene:
    camel: {one_error: [0.242, 0.033], hamming_loss: [0.144, 0.012], normalized_coverage: [0.156, 0.016], ranking_loss: [0.128, 0.013], average_precision: [0.843, 0.018], macro_f1: [0.660, 0.030], micro_f1: [0.659, 0.031]}
    llsf:  {one_error: [0.327, 0.030], hamming_loss: [0.180, 0.010], normalized_coverage: [0.192, 0.007], ranking_loss: [0.174, 0.006], average_precision: [0.790, 0.014], macro_f1: [0.554, 0.031], micro_f1: [0.557, 0.032]}
    br:    {one_error: [0.387, 0.027], hamming_loss: [0.210, 0.014], normalized_coverage: [0.216, 0.018], ranking_loss: [0.204, 0.017], average_precision: [0.753, 0.016], macro_f1: [0.553, 0.027], micro_f1: [0.558, 0.028]}
    ecc:   {one_error: [0.406, 0.023], hamming_loss: [0.210, 0.016], normalized_coverage: [0.233, 0.022], ranking_loss: [0.225, 0.023], average_precision: [0.738, 0.020], macro_f1: [0.540, 0.030], micro_f1: [0.541, 0.030]}
  mulan-scene:
    camel: {one_error: [0.175, 0.027], hamming_loss: [0.072, 0.009], normalized_coverage: [0.062, 0.006], ranking_loss: [0.058, 0.005], average_precision: [0.897, 0.012], macro_f1: [0.787, 0.023], micro_f1: [0.780, 0.026]}
    llsf:  {one_error: [0.259, 0.020], hamming_loss: [0.109, 0.003], normalized_coverage: [0.092, 0.006], ranking_loss: [0.093, 0.005], average_precision: [0.843, 0.008], macro_f1: [0.615, 0.007], micro_f1: [0.618, 0.008]}
    br:    {one_error: [0.361, 0.036], hamming_loss: [0.139, 0.009], normalized_coverage: [0.168, 0.015], ranking_loss: [0.151, 0.015], average_precision: [0.771, 0.021], macro_f1: [0.623, 0.026], micro_f1: [0.619, 0.023]}
    ecc:   {one_error: [0.306, 0.020], hamming_loss: [0.112, 0.006], normalized_coverage: [0.135, 0.010], ranking_loss: [0.117, 0.010], average_precision: [0.811, 0.012], macro_f1: [0.662, 0.026], micro_f1: [0.653, 0.023]}
  yeast:
    camel: {one_error: [0.218, 0.027], hamming_loss: [0.190, 0.005], normalized_coverage: [0.446, 0.010], ranking_loss: [0.162, 0.007], average_precision: [0.775, 0.013], macro_f1: [0.411, 0.018], micro_f1: [0.655, 0.010]}
    llsf:  {one_error: [0.394, 0.029], hamming_loss: [0.278, 0.009], normalized_coverage: [0.601, 0.020], ranking_loss: [0.346, 0.017], average_precision: [0.601, 0.015], macro_f1: [0.235, 0.016], micro_f1: [0.280, 0.018]}
    br:    {one_error: [0.244, 0.028], hamming_loss: [0.205, 0.007], normalized_coverage: [0.463, 0.011], ranking_loss: [0.176, 0.008], average_precision: [0.754, 0.013], macro_f1: [0.391, 0.021], micro_f1: [0.633, 0.013]}
    ecc:   {one_error: [0.238, 0.030], hamming_loss: [0.204, 0.010], normalized_coverage: [0.460, 0.010], ranking_loss: [0.179, 0.009], average_precision: [0.756, 0.014], macro_f1: [0.395, 0.015], micro_f1: [0.643, 0.017]}
  yahoo-science:
    camel: {one_error: [0.457, 0.021], hamming_loss: [0.030, 0.001], normalized_coverage: [0.189, 0.010], ranking_loss: [0.139, 0.007], average_precision: [0.624, 0.016], macro_f1: [0.310, 0.038], micro_f1: [0.428, 0.018]}
    llsf:  {one_error: [0.486, 0.013], hamming_loss: [0.036, 0.002], normalized_coverage: [0.197, 0.014], ranking_loss: [0.149, 0.009], average_precision: [0.594, 0.021], macro_f1: [0.312, 0.038], micro_f1: [0.446, 0.025]}
    br:    {one_error: [0.760, 0.015], hamming_loss: [0.072, 0.002], normalized_coverage: [0.303, 0.011], ranking_loss: [0.245, 0.009], average_precision: [0.383, 0.011], macro_f1: [0.215, 0.048], micro_f1: [0.277, 0.013]}
    ecc:   {one_error: [0.574, 0.022], hamming_loss: [0.036, 0.002], normalized_coverage: [0.196, 0.009], ranking_loss: [0.151, 0.006], average_precision: [0.516, 0.020], macro_f1: [0.285, 0.024], micro_f1: [0.343, 0.028]}
  yahoo-arts:
    camel: {one_error: [0.462, 0.024], hamming_loss: [0.055, 0.002], normalized_coverage: [0.205, 0.009], ranking_loss: [0.135, 0.008], average_precision: [0.607, 0.018], macro_f1: [0.312, 0.029], micro_f1: [0.415, 0.015]}
    llsf:  {one_error: [0.454, 0.027], hamming_loss: [0.054, 0.002], normalized_coverage: [0.195, 0.011], ranking_loss: [0.141, 0.009], average_precision: [0.631, 0.016], macro_f1: [0.219, 0.032], micro_f1: [0.368, 0.018]}
    br:    {one_error: [0.642, 0.022], hamming_loss: [0.079, 0.003], normalized_coverage: [0.204, 0.009], ranking_loss: [0.145, 0.006], average_precision: [0.514, 0.013], macro_f1: [0.257, 0.020], micro_f1: [0.349, 0.018]}
    ecc:   {one_error: [0.526, 0.023], hamming_loss: [0.063, 0.002], normalized_coverage: [0.229, 0.009], ranking_loss: [0.164, 0.007], average_precision: [0.553, 0.018], macro_f1: [0.282, 0.021], micro_f1: [0.377, 0.018]}
  yahoo-business:
    camel: {one_error: [0.101, 0.009], hamming_loss: [0.024, 0.001], normalized_coverage: [0.082, 0.006], ranking_loss: [0.040, 0.004], average_precision: [0.891, 0.009], macro_f1: [0.326, 0.046], micro_f1: [0.746, 0.011]}
    llsf:  {one_error: [0.122, 0.016], hamming_loss: [0.048, 0.007], normalized_coverage: [0.086, 0.013], ranking_loss: [0.045, 0.009], average_precision: [0.867, 0.013], macro_f1: [0.325, 0.028], micro_f1: [0.693, 0.035]}
    br:    {one_error: [0.417, 0.016], hamming_loss: [0.049, 0.001], normalized_coverage: [0.141, 0.002], ranking_loss: [0.088, 0.006], average_precision: [0.709, 0.008], macro_f1: [0.249, 0.017], micro_f1: [0.595, 0.003]}
    ecc:   {one_error: [0.153, 0.008], hamming_loss: [0.030, 0.001], normalized_coverage: [0.104, 0.001], ranking_loss: [0.055, 0.002], average_precision: [0.844, 0.005], macro_f1: [0.326, 0.032], micro_f1: [0.690, 0.007]}
# A miss that is not listed here is outside every run of the audit, and is unexplained.
known_gaps:
  - &macro
    method: camel
    datasets: [cal500, genbase, medical, enron, yahoo-business]
    metrics: [macro_f1]
    reason: >-
      most of the gap closes if a label that is never true and never predicted counts as 1, as in
      Mulan, and not as 0.
  - {<<: *macro, method: llsf, datasets: [cal500, genbase, medical, enron, yahoo-arts, yahoo-business]}
  - {<<: *macro, method: ecc, datasets: [cal500, genbase, medical, enron, yahoo-business]}
  - {<<: *macro, method: br, datasets: [cal500, genbase, medical, enron, yahoo-science, yahoo-arts, yahoo-business]}
  - &grid
    method: llsf
    datasets: [cal500, genbase]
    metrics: [normalized_coverage]
    reason: >-
      the paper's tuning or scaling probably differed. Other points of its grid, with or without
      scaling, span this figure.
  - {<<: *grid, method: llsf, datasets: [emotions], metrics: [one_error, hamming_loss, normalized_coverage, ranking_loss, average_precision]}
  - {<<: *grid, method: llsf, datasets: [enron], metrics: [hamming_loss, normalized_coverage, ranking_loss]}
  - {<<: *grid, method: llsf, datasets: [mulan-scene], metrics: [macro_f1, micro_f1]}
  - {<<: *grid, method: llsf, datasets: [yeast], metrics: [one_error, hamming_loss, normalized_coverage, ranking_loss, average_precision, macro_f1, micro_f1]}
  - {<<: *grid, method: llsf, datasets: [yahoo-science], metrics: [normalized_coverage, ranking_loss]}
  - {<<: *grid, method: llsf, datasets: [yahoo-arts], metrics: [normalized_coverage, micro_f1]}
  - {<<: *grid, method: llsf, datasets: [yahoo-business], metrics: [average_precision]}
  - &penalty
    method: br
    datasets: [cal500]
    metrics: [normalized_coverage, ranking_loss, macro_f1]
    reason: >-
      the paper's logistic regression probably had a weaker penalty, or unscaled features. Such
      readings span this figure.
  - {<<: *penalty, method: br, datasets: [emotions], metrics: [normalized_coverage, ranking_loss]}
  - {<<: *penalty, method: br, datasets: [genbase], metrics: [one_error]}
  - {<<: *penalty, method: br, datasets: [scene], metrics: [one_error, hamming_loss, normalized_coverage, ranking_loss, average_precision]}
  - {<<: *penalty, method: br, datasets: [mulan-scene], metrics: [hamming_loss, macro_f1, micro_f1]}
  - {<<: *penalty, method: br, datasets: [yeast, yahoo-business], metrics: [macro_f1]}
  - {<<: *penalty, method: br, datasets: [yahoo-science], metrics: [macro_f1, micro_f1]}
  - {<<: *penalty, method: br, datasets: [yahoo-arts], metrics: [normalized_coverage, macro_f1]}
  - {<<: *penalty, method: ecc, datasets: [cal500], metrics: [micro_f1]}
  - {<<: *penalty, method: ecc, datasets: [yeast], metrics: [normalized_coverage, macro_f1]}
  - {<<: *grid, method: camel, datasets: [emotions], metrics: [one_error, hamming_loss, normalized_coverage, ranking_loss, average_precision, micro_f1]}
  - {<<: *grid, method: camel, datasets: [medical], metrics: [hamming_loss]}
  - {<<: *grid, method: camel, datasets: [yahoo-science], metrics: [hamming_loss, normalized_coverage, ranking_loss, micro_f1]}
  - {<<: *grid, method: camel, datasets: [yahoo-arts], metrics: [normalized_coverage, ranking_loss, average_precision, micro_f1]}
