# Raw text, on GoEmotions' standard split. Its paper's BERT has a macro F1 of 0.46.
datasets: [goemotions]
evaluation: {kind: train-test}
seed: 0
metrics: [macro_f1, micro_f1, average_precision]
learners:
  br: {threshold: macro_f1}
  blend: {threshold: macro_f1}
