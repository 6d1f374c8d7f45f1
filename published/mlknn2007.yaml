# The figures are those of the authors' preprint. The tolerances are those of insdif2007.yaml.
- citation: &citation >-
    Min-Ling Zhang and Zhi-Hua Zhou, "ML-KNN: A lazy learning approach to multi-label learning",
    Pattern Recognition 40(7), 2007
  protocol: 10-fold cross-validation
  evaluation: {kind: cross-validation, folds: 10}
  record: mlknn2007
  tolerance: std
  settings: &settings
    mlknn: {n_neighbors: 10, smoothing: 1, scale: none}
    boostexter: {rounds: 500, smoothing: 0.5, scale: none}
    adtboost: {rounds: 50, smoothing: 1, scale: none}
    ranksvm: {kernel: poly, degree: 8, solver: frank-wolfe, rounds: 50, scale: none}
  results:
    yeast:
      mlknn: {hamming_loss: [0.194, 0.010], one_error: [0.230, 0.030], coverage: [6.275, 0.240], ranking_loss: [0.167, 0.016], average_precision: [0.765, 0.021]}
    scene:
      mlknn: {hamming_loss: [0.169, 0.016], one_error: [0.300, 0.046], coverage: [0.939, 0.100], ranking_loss: [0.168, 0.024], average_precision: [0.803, 0.027]}

- citation: *citation
  protocol: 2,000 training and 3,000 test pages
  evaluation: {kind: train-test}
  record: mlknn2007
  tolerance: {hamming_loss: 0.002, one_error: 0.012, coverage: 0.15, ranking_loss: 0.006, average_precision: 0.008}
  settings: *settings
  results:
    yahoo-arts:
      mlknn:      {hamming_loss: 0.0612, one_error: 0.6330, coverage: 5.4313, ranking_loss: 0.1514, average_precision: 0.5097}
      boostexter: {hamming_loss: 0.0652, one_error: 0.5550, coverage: 5.2973, ranking_loss: 0.1458, average_precision: 0.5448}
      adtboost:   {hamming_loss: 0.0585, one_error: 0.5617, coverage: 5.1900, average_precision: 0.5526}
      ranksvm:    {hamming_loss: 0.0615, one_error: 0.6653, coverage: 9.2723, ranking_loss: 0.2826, average_precision: 0.4170}
    yahoo-business:
      mlknn:      {hamming_loss: 0.0269, one_error: 0.1213, coverage: 2.1840, ranking_loss: 0.0373, average_precision: 0.8798}
      boostexter: {hamming_loss: 0.0293, one_error: 0.1307, coverage: 2.4123, ranking_loss: 0.0416, average_precision: 0.8697}
      adtboost:   {hamming_loss: 0.0279, one_error: 0.1337, coverage: 2.4730, average_precision: 0.8702}
      ranksvm:    {hamming_loss: 0.0275, one_error: 0.1237, coverage: 3.3637, ranking_loss: 0.0662, average_precision: 0.8694}
    yahoo-computers:
      mlknn:      {hamming_loss: 0.0412, one_error: 0.4357, coverage: 4.4117, ranking_loss: 0.0921, average_precision: 0.6338}
      boostexter: {hamming_loss: 0.0408, one_error: 0.4287, coverage: 4.4887, ranking_loss: 0.0950, average_precision: 0.6449}
      adtboost:   {hamming_loss: 0.0396, one_error: 0.4613, coverage: 4.4747, average_precision: 0.6235}
      ranksvm:    {hamming_loss: 0.0392, one_error: 0.4037, coverage: 8.7910, ranking_loss: 0.2091, average_precision: 0.6123}
    yahoo-education:
      mlknn:      {hamming_loss: 0.0387, one_error: 0.5207, coverage: 3.4973, ranking_loss: 0.0800, average_precision: 0.5993}
      boostexter: {hamming_loss: 0.0457, one_error: 0.5587, coverage: 4.0673, ranking_loss: 0.0938, average_precision: 0.5654}
      adtboost:   {hamming_loss: 0.0423, one_error: 0.5753, coverage: 3.9663, average_precision: 0.5619}
      ranksvm:    {hamming_loss: 0.0398, one_error: 0.4937, coverage: 8.9560, ranking_loss: 0.2080, average_precision: 0.5702}
    yahoo-entertainment:
      mlknn:      {hamming_loss: 0.0604, one_error: 0.5300, coverage: 3.1467, ranking_loss: 0.1151, average_precision: 0.6013}
      boostexter: {hamming_loss: 0.0626, one_error: 0.4750, coverage: 3.0883, ranking_loss: 0.1132, average_precision: 0.6368}
      adtboost:   {hamming_loss: 0.0578, one_error: 0.4940, coverage: 3.0877, average_precision: 0.6221}
      ranksvm:    {hamming_loss: 0.0630, one_error: 0.4933, coverage: 6.5210, ranking_loss: 0.2617, average_precision: 0.5637}
    yahoo-health:
      mlknn:      {hamming_loss: 0.0458, one_error: 0.4190, coverage: 3.3043, ranking_loss: 0.0605, average_precision: 0.6817}
      boostexter: {hamming_loss: 0.0397, one_error: 0.3210, coverage: 3.0780, ranking_loss: 0.0521, average_precision: 0.7408}
      adtboost:   {hamming_loss: 0.0397, one_error: 0.3470, coverage: 3.0843, average_precision: 0.7257}
      ranksvm:    {hamming_loss: 0.0423, one_error: 0.3323, coverage: 5.5400, ranking_loss: 0.1096, average_precision: 0.6839}
    yahoo-recreation:
      mlknn:      {hamming_loss: 0.0620, one_error: 0.7057, coverage: 5.1010, ranking_loss: 0.1913, average_precision: 0.4552}
      boostexter: {hamming_loss: 0.0657, one_error: 0.5557, coverage: 4.4737, ranking_loss: 0.1599, average_precision: 0.5572}
      adtboost:   {hamming_loss: 0.0584, one_error: 0.5547, coverage: 4.3380, average_precision: 0.5639}
      ranksvm:    {hamming_loss: 0.0605, one_error: 0.5627, coverage: 5.6680, ranking_loss: 0.2094, average_precision: 0.5315}
    yahoo-reference:
      mlknn:      {hamming_loss: 0.0314, one_error: 0.4730, coverage: 3.5420, ranking_loss: 0.0919, average_precision: 0.6194}
      boostexter: {hamming_loss: 0.0304, one_error: 0.4427, coverage: 3.2100, ranking_loss: 0.0811, average_precision: 0.6578}
      adtboost:   {hamming_loss: 0.0293, one_error: 0.4840, coverage: 3.2643, average_precision: 0.6264}
      ranksvm:    {hamming_loss: 0.0300, one_error: 0.4323, coverage: 6.9683, ranking_loss: 0.1818, average_precision: 0.6176}
    yahoo-science:
      mlknn:      {hamming_loss: 0.0325, one_error: 0.5810, coverage: 6.0470, ranking_loss: 0.1167, average_precision: 0.5324}
      boostexter: {hamming_loss: 0.0379, one_error: 0.6100, coverage: 6.6907, ranking_loss: 0.1312, average_precision: 0.5006}
      adtboost:   {hamming_loss: 0.0344, one_error: 0.6170, coverage: 6.6027, average_precision: 0.4940}
      ranksvm:    {hamming_loss: 0.0340, one_error: 0.5523, coverage: 12.4010, ranking_loss: 0.2570, average_precision: 0.5007}
    yahoo-social:
      mlknn:      {hamming_loss: 0.0218, one_error: 0.3270, coverage: 3.0340, ranking_loss: 0.0561, average_precision: 0.7481}
      boostexter: {hamming_loss: 0.0243, one_error: 0.3437, coverage: 3.6870, ranking_loss: 0.0684, average_precision: 0.7262}
      adtboost:   {hamming_loss: 0.0234, one_error: 0.3600, coverage: 3.4820, average_precision: 0.7217}
      ranksvm:    {hamming_loss: 0.0242, one_error: 0.3550, coverage: 8.2177, ranking_loss: 0.1661, average_precision: 0.6788}
    yahoo-society:
      mlknn:      {hamming_loss: 0.0537, one_error: 0.4357, coverage: 5.3653, ranking_loss: 0.1338, average_precision: 0.6128}
      boostexter: {hamming_loss: 0.0628, one_error: 0.4877, coverage: 5.8463, ranking_loss: 0.1483, average_precision: 0.5717}
      adtboost:   {hamming_loss: 0.0575, one_error: 0.4845, coverage: 4.9545, average_precision: 0.5881}
      ranksvm:    {hamming_loss: 0.0555, one_error: 0.4270, coverage: 6.8837, ranking_loss: 0.1716, average_precision: 0.5717}
  readings:  # As in insdif2007.yaml.
    boostexter: {smoothing: [0.25, 0.5, 1, 2]}
    adtboost: {smoothing: [0.25, 0.5, 1, 2]}
    ranksvm: {rounds: [2, 4, 8, 16, 32, 50]}
  known_gaps:
    - method: adtboost
      reason: >-
        the authors' program differed a little from ours, which was written without its paper. Its
        smoothing covers four of the ten misses, and the others are unexplained.
    - method: ranksvm
      reason: >-
        the authors' solver probably made less progress. Stopped after fewer rounds, ours spans 29
        of the 37 misses. The others, on Arts, Science and Social, are unexplained.
