datasets:
  - {path: posts.csv, text_column: text, label_names: [rain, wind, hail]}
  - {path: posts.csv, name: again, text_column: text, label_names: [rain, wind]}
evaluation: {folds: 2}
metrics: [average_precision]
learners:
  mine:
    use: mine.py:Mine
    tune: {grid: {alpha: [0.1, 10]}, folds: 2}
    skip_tuning: [again]
    cite: rumelhart.bib
    description: fits least squares
  prior:
