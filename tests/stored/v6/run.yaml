datasets: [{path: posts.csv, text_column: text, tags_column: tags}]
evaluation: {folds: 2}
metrics: [micro_f1, "mine.py:errors"]
learners:
  scls: {use: br, select: {use: scls, keep: 4}, role: ours}
  prior:
study: [{kept_features: [2, 4]}]
report: {holm: true}
