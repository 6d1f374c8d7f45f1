datasets:
  - {name: posts, path: posts.csv, text_column: body, tags_column: tags}
  - {name: table, path: posts.csv, ignore_columns: [body], tags_column: tags, evaluation: {kind: holdout}}
evaluation: {folds: 2}
scale: minmax
metrics: [macro_f1, ranking_loss, ndcg_at_2]
learners:
  ridge: {threshold: macro_f1}
  ecc: {params: {n_chains: 2}}
  mlknn: {sweep: {n_neighbors: [3, 5]}, skip: [table]}
  mine: {use: "mine.py:Frequent", threshold: 0.5}
  theirs: {scores: "outputs/{dataset}-{split}.npy", threshold: 0.5}
