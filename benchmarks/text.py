"""`auto` on raw text, against the recipe that a user would write with scikit-learn."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.measure import Row, at_most, in_fresh_process, medians, seconds
from insdif_cli import Model, load_dataset, load_model

_ASKED = 39  # texts in each of eight rounds, which the smallest test part has


def rows() -> Iterator[Row]:
    for name, target in (("goemotions", 2), ("cooking", 1)):
        ours, theirs = (
            in_fresh_process(partial(_fit_on, name, fit))[0] for fit in (_auto, _recipe)
        )
        yield at_most(f"Training on {name}, against the recipe", ours, theirs, target)
    large, small = (in_fresh_process(partial(_fit_mixed, count)) for count in (170_000, 17_000))
    work = "Training on 170,000 against 17,000 texts"
    yield at_most(f"{work}: time", large[0], small[0], 12)
    yield at_most(f"{work}: whole process", large[1] / 1e6, small[1] / 1e6, 12, "MB")


def one_text_rows() -> Iterator[Row]:
    yield from map(_one_text, ("semeval2018", "hallmarks", "brighter-hin"))


def _auto(texts: list[str], labels: Any) -> Model:
    return Model(jobs=1).fit(texts, labels)


def _pipeline() -> Any:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return make_pipeline(words, OneVsRestClassifier(LinearSVC()))


def _recipe(texts: list[str], labels: Any) -> tuple[Any, float]:
    """Fit it, and choose one threshold for micro F1 on three folds."""
    labels = labels.astype(int)
    folds = KFold(3, shuffle=True, random_state=0)
    scores = cross_val_predict(_pipeline(), texts, labels, cv=folds, method="decision_function")
    precision, recall, thresholds = precision_recall_curve(labels.ravel(), scores.ravel())
    f1 = precision * recall / np.maximum(precision + recall, 1e-12)
    return _pipeline().fit(texts, labels), thresholds[f1[:-1].argmax()]


def _training_part(name: str) -> tuple[list[str], Any]:
    data = load_dataset(name)
    return list(data.texts[: data.n_train]), data.labels[: data.n_train]


def _fit_on(name: str, fit: Any) -> float:
    return seconds(partial(fit, *_training_part(name)))


def _fit_mixed(count: int) -> float:
    """Each text is the first half of one of GoEmotions' and the second half of another."""
    texts, labels = _training_part("goemotions")
    words = [text.split() for text in texts]
    firsts, seconds_ = np.random.default_rng(0).integers(len(texts), size=(2, count))
    mixed = [
        " ".join(words[a][: len(words[a]) // 2] + words[b][len(words[b]) // 2 :])
        for a, b in zip(firsts, seconds_, strict=True)
    ]
    return seconds(partial(_auto, mixed, labels[firsts]))


def _one_text(name: str) -> Row:
    texts, labels = _training_part(name)
    with tempfile.TemporaryDirectory() as folder:
        _auto(texts, labels).save(f"{folder}/model")
        model = load_model(f"{folder}/model")
    pipeline = _pipeline().fit(texts, labels.astype(int))
    # Each round has new texts, since the model remembers the words that it has met.
    ours, theirs = (iter(load_dataset(name).texts[len(texts) :]) for _ in range(2))
    times = medians(
        lambda: [model.predict([text]) for text in islice(ours, _ASKED)],
        lambda: [pipeline.decision_function([text]) for text in islice(theirs, _ASKED)],
    )
    return at_most(
        f"One text of {name}, against the recipe", *(1000 * t / _ASKED for t in times), 1, "ms"
    )
