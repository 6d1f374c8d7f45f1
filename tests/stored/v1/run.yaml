datasets: [{path: data.csv, label_count: 3}]
evaluation: {folds: 2}
learners:
  insdif: {sweep: {ratio: [0.2, 0.5]}}
  mlknn: {tune: {grid: {n_neighbors: [2, 4]}}}
