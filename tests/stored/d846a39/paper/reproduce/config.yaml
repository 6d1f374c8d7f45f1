name: run
like: journal
datasets: [yeast]
metrics: [average_precision, micro_f1]
learners:
  mine: {use: 'mine.py:Mine'}
  prior: {role: baseline}
seed: 0
