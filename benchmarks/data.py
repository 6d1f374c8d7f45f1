"""The inputs of the benchmarks."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from insdif_cli import load_dataset
from insdif_cli.arrays import Bools, Floats, Matrix
from insdif_cli.datasets.splits import k_folds

YEAST = 2417  # examples


class Problem(NamedTuple):
    features: Matrix
    labels: Bools


@cache
def yeast() -> Problem:
    data = load_dataset("yeast")
    return Problem(data.features, data.labels)


def yeast_fold() -> tuple[Floats, Bools, Floats]:
    """The training features and labels, and the test features, of the first of ten folds."""
    features, labels = yeast()
    split = k_folds(10, seed=0)(load_dataset("yeast").examples)[0]
    return features[split.train], labels[split.train], features[split.test]


def like_yeast(count: int) -> Problem:
    """Yeast's rows over and over, each with noise of half a feature's deviation."""
    features, labels = yeast()
    rows = np.arange(count) % len(labels)
    noise = np.random.default_rng(0).normal(0, features.std() / 2, (count, features.shape[1]))
    return Problem((features[rows] + noise).round(6), labels[rows])


def like_text(count: int, vocabulary: int, length: int = 120, n_labels: int = 20) -> Problem:
    """Unit rows of word counts by Zipf's law, with a third of the words set by a topic."""
    rng = np.random.default_rng(0)
    frequencies = 1 / np.arange(1, vocabulary + 1)
    words = rng.choice(vocabulary, (count, length), p=frequencies / frequencies.sum())
    topics = rng.integers(n_labels, size=count)
    words[:, ::3] = (words[:, ::3] + 1000 * topics[:, None]) % vocabulary
    places = np.repeat(np.arange(count), length), words.ravel()
    counts = sparse.csr_matrix((np.ones(words.size), places), (count, vocabulary))
    labels = (topics[:, None] == np.arange(n_labels)) | (rng.random((count, n_labels)) < 0.03)
    return Problem(normalize(counts), labels)
