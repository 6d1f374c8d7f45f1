"""A method's outputs beside the true labels, with the work that several metrics share."""

from functools import cached_property
from typing import Any

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices, as_labels, dense
from insdif_cli.errors import InputError


class UndefinedError(InputError):
    """A metric has no value on these labels."""


def rankable(labels: Bools) -> Bools:
    """Which examples have both a true and a false label."""
    return np.asarray(labels.any(axis=1) & ~labels.all(axis=1))


class Sets:
    def __init__(self, labels: Any, predictions: Any) -> None:
        self.truth, self.chosen = as_labels(labels), as_labels(predictions, "predictions")
        _check_shape(self.truth, self.chosen, "predictions")


class Scores:
    def __init__(self, labels: Any, scores: Any) -> None:
        self.truth, self.values = as_labels(labels), dense(scores).astype(np.float64, copy=False)
        _check_shape(self.truth, self.values, "scores")
        if not np.isfinite(self.values).all():
            raise InputError("scores must be finite, but they hold NaN or infinity.")

    @cached_property
    def ranked(self) -> tuple[Bools, Floats]:
        """The labels and scores of the examples that have a ranking."""
        kept = rankable(self.truth)
        if not kept.any():
            raise UndefinedError("Nothing to rank: every example has no label or all of them.")
        return self.truth[kept], self.values[kept]

    @cached_property
    def ranks(self) -> tuple[Bools, Indices, Indices]:
        """In falling order of score: the labels, their ranks, and their ranks among true labels."""
        order = np.argsort(-self.ranked[1], axis=1)
        truth = np.take_along_axis(self.ranked[0], order, 1)
        values = np.take_along_axis(self.ranked[1], order, 1)
        # Tied labels all take the place of the last of them.
        count = truth.shape[1]
        ends_tie = np.ones_like(truth)
        ends_tie[:, :-1] = values[:, :-1] != values[:, 1:]
        places = np.where(ends_tie, np.arange(count), count)
        last = np.minimum.accumulate(places[:, ::-1], axis=1)[:, ::-1]
        return truth, last + 1, np.take_along_axis(truth.cumsum(axis=1), last, axis=1)


def _check_shape(truth: Bools, given: Bools | Floats, name: str) -> None:
    if given.shape != truth.shape:
        raise InputError(f"{name} have shape {given.shape}, but the labels have {truth.shape}.")
