"""The paper's five metrics.

Each takes the true labels first, examples x labels, as booleans, 0/1 or -1/+1. A label's rank is
the number of labels scored at least as high, so ties count against the learner. An example with
no label or every label has no ranking, and the four ranking metrics leave it out.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices, as_labels, dense
from insdif_cli.errors import InputError

__all__ = ["average_precision", "coverage", "hamming_loss", "one_error", "ranking_loss"]


def hamming_loss(labels: Any, predictions: Any) -> float:
    """The share of labels predicted wrongly."""
    truth, predicted = as_labels(labels), as_labels(predictions, "predictions")
    _check_shape(truth, predicted, "predictions")
    return float(np.mean(truth != predicted))


def one_error(labels: Any, scores: Any) -> float:
    """The share of examples where a label with the top score is not a true one."""
    truth, values = _rankable_part(labels, scores)
    on_top = values == values.max(axis=1, keepdims=True)
    return float(np.mean((on_top & ~truth).any(axis=1)))


def coverage(labels: Any, scores: Any) -> float:
    """The mean rank of the lowest true label, minus 1."""
    truth, values = _rankable_part(labels, scores)
    lowest = np.where(truth, values, np.inf).min(axis=1, keepdims=True)
    return float(np.mean((values >= lowest).sum(axis=1) - 1))


def ranking_loss(labels: Any, scores: Any) -> float:
    """The mean share of (true, false) label pairs where the true one is not strictly ahead."""
    truth, rank, true_rank = _ranks(labels, scores)
    size = truth.sum(axis=1)
    wrong_pairs = ((rank - true_rank) * truth).sum(axis=1)
    return float(np.mean(wrong_pairs / (size * (truth.shape[1] - size))))


def average_precision(labels: Any, scores: Any) -> float:
    """The mean, over true labels, of the share of true ones among those ranked as high."""
    truth, rank, true_rank = _ranks(labels, scores)
    return float(np.mean((true_rank / rank * truth).sum(axis=1) / truth.sum(axis=1)))


class Metric(NamedTuple):
    title: str
    function: Callable[[Any, Any], float]
    higher_is_better: bool = False
    needs_scores: bool = True

    @property
    def sign(self) -> int:
        """Multiply a value by this, and more is better."""
        return 1 if self.higher_is_better else -1


METRICS = {
    "hamming_loss": Metric("Hamming loss", hamming_loss, needs_scores=False),
    "one_error": Metric("One-error", one_error),
    "coverage": Metric("Coverage", coverage),
    "ranking_loss": Metric("Ranking loss", ranking_loss),
    "average_precision": Metric("Average precision", average_precision, higher_is_better=True),
}


def rankable(labels: Bools) -> Bools:
    """Which examples have both a true and a false label."""
    return np.asarray(labels.any(axis=1) & ~labels.all(axis=1))


def _check_shape(truth: Bools, given: Bools | Floats, name: str) -> None:
    if given.shape != truth.shape:
        raise InputError(f"{name} have shape {given.shape}, but the labels have {truth.shape}.")


def _rankable_part(labels: Any, scores: Any) -> tuple[Bools, Floats]:
    truth, values = as_labels(labels), dense(scores).astype(np.float64, copy=False)
    _check_shape(truth, values, "scores")
    if not np.isfinite(values).all():
        raise InputError("scores must be finite, but they hold NaN or infinity.")
    kept = rankable(truth)
    if not kept.any():
        raise InputError("Nothing to rank: every example has no label or all of them.")
    return truth[kept], values[kept]


def _ranks(labels: Any, scores: Any) -> tuple[Bools, Indices, Indices]:
    """In falling order of score: the labels, their ranks, and their ranks among true labels."""
    truth, values = _rankable_part(labels, scores)
    order = np.argsort(-values, axis=1)
    truth, values = np.take_along_axis(truth, order, 1), np.take_along_axis(values, order, 1)
    # Tied labels all take the place of the last of them.
    count = truth.shape[1]
    ends_tie = np.ones_like(truth)
    ends_tie[:, :-1] = values[:, :-1] != values[:, 1:]
    places = np.where(ends_tie, np.arange(count), count)
    last = np.minimum.accumulate(places[:, ::-1], axis=1)[:, ::-1]
    return truth, last + 1, np.take_along_axis(truth.cumsum(axis=1), last, axis=1)
