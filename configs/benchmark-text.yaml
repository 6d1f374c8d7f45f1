# Raw text, on each set's standard split. The encoders need the extra of that name.
# For the papers' figures beside them: insdif compare benchmark-text --published benchmark-text
datasets: [goemotions, semeval2018, hallmarks, cooking, brighter-deu, brighter-hin, brighter-chn]
evaluation: {kind: train-test}
seed: 0
metrics: [micro_f1, average_precision, macro_f1, precision_at_1]
learners:  # A method and its -macro differ only in their threshold, so they share their fits.
  recipe:  # what a user would write with scikit-learn
    use: br
    params: {estimator: {use: "sklearn.svm:LinearSVC"}}
    threshold: micro_f1
  auto:
  auto-macro: {use: auto, threshold: macro_f1}
  english:
    use: auto
    encoder: sentence-transformers/all-MiniLM-L6-v2
    skip: [goemotions, brighter-deu, brighter-hin, brighter-chn]
  multilingual: &multilingual
    use: auto
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    skip: [goemotions, semeval2018, hallmarks, cooking]
  multilingual-macro: {<<: *multilingual, threshold: macro_f1}
