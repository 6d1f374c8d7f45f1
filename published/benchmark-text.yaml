# For `insdif compare benchmark-text --published benchmark-text`. These methods are quoted, not run.
- citation: 'Demszky et al., "GoEmotions: A dataset of fine-grained emotions", ACL 2020'
  protocol: the same split, with BERT-base fine-tuned, and one threshold for all labels
  results:
    goemotions: {BERT: {macro_f1: 0.46}}
- citation: Muhammad et al., "BRIGHTER", 2025
  protocol: its Table 5, on track A's test parts
  results:
    brighter-deu: {mBERT: {macro_f1: 0.4678}, LaBSE: {macro_f1: 0.5502}, RemBERT: {macro_f1: 0.6423}}
    brighter-hin: {mBERT: {macro_f1: 0.5411}, LaBSE: {macro_f1: 0.7525}, RemBERT: {macro_f1: 0.8551}}
    brighter-chn:
      mBERT: {macro_f1: 0.4961}
      LaBSE: {macro_f1: 0.5347}
      RemBERT: {macro_f1: 0.5308}
      XLM-R: {macro_f1: 0.5848}
- citation: The fastText documentation
  protocol: the same split, with fastText tuned automatically on the test part
  results:
    cooking: {fastText: {precision_at_1: 0.666}}
