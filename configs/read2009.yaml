# Read et al. 2009, on chains. For the verdicts: insdif compare read2009 --published read2009
datasets: [mulan-scene, yeast, medical, slashdot, enron]
evaluation: {kind: cross-validation, folds: 2, repeats: 5}
seed: 0
scale: minmax  # as WEKA's support vector machine does for itself
metrics: [jaccard]
learners:
  br:
    params: &svm
      estimator: {use: "sklearn.svm:SVC", params: {kernel: linear, C: 1}}
  cc:
    params: *svm
  ecc:
    params: {<<: *svm, max_samples: 0.67, bootstrap: false, voting: hard}
    threshold: cardinality
