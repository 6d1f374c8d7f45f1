"""The selectors, against the same formulas in plain NumPy."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse, special

from benchmarks.measure import Cost, Row, at_most, growth, medians, seconds
from insdif_cli import load_dataset
from insdif_cli.selectors import D2F, LRFS, RFS, SCLS

_KEPT = 200


def rows() -> Iterator[Row]:
    data = load_dataset("enron")
    features, labels = data.features, data.labels
    for kind in (SCLS, D2F, LRFS, RFS):
        name = kind.__name__.lower()
        fit = kind(_KEPT).fit
        plain = partial(_plain_rfs if kind is RFS else _plain_greedy, name)
        jobs = partial(fit, features, labels), partial(plain, features.toarray(), labels)
        yield at_most(f"{name}, against plain NumPy", *medians(*jobs, repeats=1), 1)
        repeated = sparse.vstack([features] * 10, "csr"), np.tile(labels, (10, 1))
        large, small = _cost(partial(fit, *repeated)), _cost(jobs[0])
        yield from growth(f"{name} on ten times the rows", large, small, 12)


def _cost(job: Callable[[], Any]) -> Cost:
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Cost(seconds(job), peak, 0)


def _plain_greedy(name: str, features: Any, labels: Any) -> list[int]:
    count, width = features.shape
    spans = np.maximum(np.ptp(features, axis=0), 1e-12)
    bins = np.minimum((3 * (features - features.min(axis=0)) / spans).astype(int), 2)
    one_hot = (bins[:, :, None] == np.arange(3)).reshape(count, -1).astype(np.float32)
    both_ways = np.hstack([labels, ~labels])

    def given(events: Any) -> Any:
        """Return H(f | Z), where each column of `events` is a value of Z, or of several Zs."""
        joint = special.entr(one_hot.T @ events.astype(np.float32) / count)
        return joint.reshape(width, -1).sum(axis=1) - special.entr(events.mean(axis=0)).sum()

    def with_labels(events: Any) -> Any:
        return (events[:, :, None] & both_ways[:, None]).reshape(count, -1)

    own = given(np.ones((count, 1)))
    given_labels = given(both_ways)
    relevance = labels.shape[1] * own - given_labels
    if name == "lrfs":
        pairs = (np.column_stack([label, ~label]) for label in labels.T)
        relevance = sum(labels.shape[1] * given(each) - given(with_labels(each)) for each in pairs)
    chosen: list[int] = []
    redundancy = np.zeros(width)
    while len(chosen) < _KEPT:
        scales = {"scls": relevance / np.maximum(own, 1e-12), "lrfs": 1 / max(len(chosen), 1)}
        merits = relevance - redundancy * scales.get(name, 1)
        merits[chosen] = -np.inf
        chosen.append(int(merits.argmax()))
        events = bins[:, chosen[-1], None] == np.arange(3)
        shared = own - given(events)
        if name == "d2f":
            shared = labels.shape[1] * shared - (given_labels - given(with_labels(events)))
        redundancy += shared
    return chosen


def _plain_rfs(_: str, features: Any, labels: Any) -> Any:
    errors = np.ones(len(features))
    lengths = np.ones(features.shape[1])
    objective = np.inf
    while True:
        weighted = features.T / errors
        weights = np.linalg.solve(weighted @ features + np.diag(1 / lengths), weighted @ labels)
        errors = np.maximum(np.linalg.norm(features @ weights - labels, axis=1), 1e-6)
        lengths = np.maximum(np.linalg.norm(weights, axis=1), 1e-9)
        before = objective
        objective = errors.sum() + lengths.sum()
        if before - objective < 1e-5 * objective:
            return np.argsort(-lengths)
