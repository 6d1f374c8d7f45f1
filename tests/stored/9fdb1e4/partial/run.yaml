like: partial
datasets: [flags]
metrics: [average_precision]
learners:
  mine: {use: "mine.py:Mine"}
