# The paper prints no deviations. The margin is this project's: about one deviation of our folds on
# the three sets that were run first.
citation: Read, Pfahringer, Holmes & Frank, "Classifier chains for multi-label classification", ECML PKDD 2009
protocol: 5 x 2 cross-validation, with WEKA's support vector machine as the base
evaluation: {kind: cross-validation, folds: 2, repeats: 5}
record: read2009
tolerance: {jaccard: 0.01}
settings:
  ecc: {n_chains: 10, max_samples: 0.67, bootstrap: false, voting: hard, threshold: cardinality}
# The order of a chain is a seed. To bound the time, only the sets that we miss have readings.
readings:
  cc: {order: [random], random_state: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], datasets: [yeast]}
  ecc: {random_state: [1, 2, 3], datasets: [mulan-scene, medical, slashdot]}
results:
  mulan-scene:
    br:  {jaccard: 0.591}
    cc:  {jaccard: 0.673}
    ecc: {jaccard: 0.708}
  yeast:
    br:  {jaccard: 0.496}
    cc:  {jaccard: 0.515}
    ecc: {jaccard: 0.533}
  medical:
    br:  {jaccard: 0.730}
    cc:  {jaccard: 0.751}
    ecc: {jaccard: 0.776}
  slashdot:
    br:  {jaccard: 0.434}
    cc:  {jaccard: 0.467}
    ecc: {jaccard: 0.510}
  enron:
    br:  {jaccard: 0.386}
    cc:  {jaccard: 0.395}
    ecc: {jaccard: 0.446}
known_gaps:
  - method: cc
    datasets: [yeast]
    reason: a chain on Yeast depends much on its order, and random orders span the published figure.
