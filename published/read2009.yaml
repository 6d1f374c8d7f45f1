# For `insdif compare read2009 --published read2009`.
citation: Read, Pfahringer, Holmes & Frank, "Classifier chains for multi-label classification", ECML PKDD 2009
protocol: 5 x 2 cross-validation, with WEKA's support vector machine as the base
verified: false
results:
  mulan-scene: {br: {jaccard: 0.591}, cc: {jaccard: 0.673}, ecc: {jaccard: 0.708}}
  yeast: {br: {jaccard: 0.496}, cc: {jaccard: 0.515}, ecc: {jaccard: 0.533}}
  medical: {br: {jaccard: 0.730}, cc: {jaccard: 0.751}, ecc: {jaccard: 0.776}}
