"""What a user would write in place of insdif: `python scripts.py FUNCTION ARGUMENT...`"""

import runpy
import sys
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, MultiLabelBinarizer
from sklearn.svm import LinearSVC


def recipe() -> Any:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return make_pipeline(words, OneVsRestClassifier(LinearSVC()))


def train_on_text(path: str, output: str) -> None:
    rows = pd.read_csv(path, keep_default_na=False)
    tags = MultiLabelBinarizer()
    labels = tags.fit_transform(rows.tags.str.split(";"))
    joblib.dump((*_fitted(recipe(), rows.text, labels, "decision_function"), tags), output)


def train_on_table(path: str, output: str) -> None:
    from lightgbm import LGBMClassifier

    rows = pd.read_csv(path)
    features, labels = (rows.filter(regex=start).to_numpy() for start in ("^x", "^label:"))
    model = OneVsRestClassifier(LGBMClassifier(n_jobs=1, verbose=-1))
    joblib.dump(_fitted(model, features, labels, "predict_proba"), output)


def _fitted(model: Any, inputs: Any, labels: Any, method: str) -> tuple[Any, float]:
    """Fit it, and choose one threshold for micro F1 on three folds."""
    folds = KFold(3, shuffle=True, random_state=0)
    scores = cross_val_predict(model, inputs, labels, cv=folds, method=method)
    precision, recall, thresholds = metrics.precision_recall_curve(labels.ravel(), scores.ravel())
    f1 = precision * recall / np.maximum(precision + recall, 1e-12)
    return model.fit(inputs, labels), thresholds[f1[:-1].argmax()]


def predict(model_path: str, path: str, output: str) -> None:
    model, threshold, tags = joblib.load(model_path)
    scores = model.decision_function(pd.read_csv(path, keep_default_na=False).text)
    chosen = map(";".join, tags.inverse_transform(scores > threshold))
    pd.DataFrame(scores, columns=tags.classes_).assign(tags=list(chosen)).to_csv(output)


def cross_validate(path: str) -> None:
    """Score the README's method on ten folds of each set, from a file of their arrays."""
    for features, labels in joblib.load(path):
        for train, test in KFold(10, shuffle=True, random_state=0).split(features):
            model = make_pipeline(MinMaxScaler(), KNeighborsClassifier())
            model.fit(features[train], labels[train])
            scores = np.column_stack([1 - p[:, 0] for p in model.predict_proba(features[test])])
            metrics.hamming_loss(labels[test], model.predict(features[test]))
            metrics.label_ranking_average_precision_score(labels[test], scores)
            metrics.label_ranking_loss(labels[test], scores)
            metrics.coverage_error(labels[test], scores)


def cross_validate_network(path: str) -> None:
    import torch

    torch.set_num_threads(1)
    network = runpy.run_path("network.py")["Network"]
    for features, labels in joblib.load(path):
        for train, test in KFold(10, shuffle=True, random_state=0).split(features):
            scaler = MinMaxScaler().fit(features[train])
            model = network()
            model.fit(scaler.transform(features[train]), labels[train])
            scores = model.predict_proba(scaler.transform(features[test]))
            metrics.label_ranking_average_precision_score(labels[test], scores)


def fit_the_paper() -> None:
    """Fit and apply the six learners of each table, with the settings of its config."""
    from insdif_cli import load_dataset
    from insdif_cli.experiment.config.load import load_config
    from insdif_cli.learners.registry import learner_class

    for table in ("yeast", "scene", "yahoo"):
        experiment = load_config(table).experiment
        for data in (load_dataset(entry.path) for entry in experiment.datasets):
            splits = list(KFold(10, shuffle=True, random_state=0).split(data.features))
            if data.n_train:
                splits = [np.split(np.arange(data.n_examples), [data.n_train])]
            for train, test in splits:
                for name, entry in experiment.learners.items():
                    learner = learner_class(name)(**entry.params)
                    learner.fit(data.features[train], data.labels[train])
                    learner.decision_function(data.features[test])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
