# Does instance differentiation help when the bags do not cancel?
# The first entry is the paper's method, which equals using no bags at all.
datasets: [yeast, scene]
evaluation: {kind: cross-validation, folds: 10}
seed: 0
learners:
  insdif:
  average:
    use: insdif
    params: {distance: average}
  neighbours:
    use: insdif
    params: {bags: neighbours}
  both:
    use: insdif
    params: {bags: neighbours, distance: average}
