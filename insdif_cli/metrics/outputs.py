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

    @cached_property
    def by_example(self) -> tuple[Indices, ...]:
        """How many labels are right, true and chosen."""
        return self._counts(axis=1)

    @cached_property
    def by_label(self) -> tuple[Indices, ...]:
        return self._counts(axis=0)

    def _counts(self, axis: int) -> tuple[Indices, ...]:
        parts = self.truth & self.chosen, self.truth, self.chosen
        return tuple(part.sum(axis, dtype=np.int32).astype(np.intp) for part in parts)


class LabelRanks:
    """Where each true entry stands in its row. Ties count against it.

    Only the scores are sorted, never their indices, and only the true ones are looked up.
    """

    def __init__(self, truth: Bools, values: Floats) -> None:
        self.width = truth.shape[1]
        self.sizes = np.count_nonzero(truth, axis=1)
        self.row = np.repeat(np.arange(len(truth)), self.sizes)
        self._starts = self.sizes.cumsum() - self.sizes
        self._sorted = np.sort(values, axis=1)
        # Within each row, the true scores in rising order.
        padded = np.full((len(truth), max(1, self.sizes.max())), np.inf)
        self.place = np.arange(len(self.row)) - self._starts[self.row]
        padded[self.row, self.place] = values[truth]
        padded.sort(axis=1)
        self._true, self.score = padded, padded[self.row, self.place]
        self.rank = self.width - self._count(self._sorted, np.less)  # those scored at least as high
        self.true_rank = self.sizes[self.row] - self._count(padded, np.less)  # the true among them

    @cached_property
    def false_ahead(self) -> Indices:
        """The false entries scored at least as high."""
        return self.rank - self.true_rank

    @cached_property
    def false_tied(self) -> Indices:
        above = self.width - self._count(self._sorted, np.less_equal)
        true_above = self.sizes[self.row] - self._count(self._true, np.less_equal)
        return self.false_ahead - (above - true_above)

    @cached_property
    def position(self) -> Indices:
        """From 1, in a list that puts tied true entries after the false ones."""
        return self.false_ahead + self.sizes[self.row] - self.place

    @cached_property
    def has_both(self) -> Bools:
        return (self.sizes > 0) & (self.sizes < self.width)

    def sums(self, values: Any) -> Floats:
        """Sum the values of each row's true entries."""
        return np.bincount(self.row, values, len(self.sizes)).astype(float)

    def mean(self, values: Any, kept: Bools, divisor: Any, nothing: str) -> float:
        """Return the mean over the `kept` rows of each one's sum of `values` over its `divisor`."""
        if not kept.any():
            raise UndefinedError(nothing)
        return float(np.mean(self.sums(values)[kept] / np.broadcast_to(divisor, len(kept))[kept]))

    def _count(self, rows: Floats, is_below: Any) -> Indices:
        """Run a binary search for every true entry at once."""
        width = rows.shape[1]
        flat = rows.ravel()
        if len(rows) == 1:
            return np.searchsorted(flat, self.score, "left" if is_below is np.less else "right")
        start = self.row * width
        low = start.copy()
        while width > 1:
            half, width = width // 2, width - width // 2
            low += half * is_below(flat[low + half], self.score)
        return low - start + is_below(flat[low], self.score)


class Scores:
    def __init__(self, labels: Any, scores: Any) -> None:
        self.truth = as_labels(labels)
        self.values = dense(scores).astype(np.float64, copy=False)
        _check_shape(self.truth, self.values, "scores")
        if not np.isfinite(self.values).all():
            raise InputError("scores must be finite, but they hold NaN or infinity.")

    @cached_property
    def by_example(self) -> LabelRanks:
        return LabelRanks(self.truth, self.values)

    @cached_property
    def by_label(self) -> LabelRanks:
        return LabelRanks(np.ascontiguousarray(self.truth.T), np.ascontiguousarray(self.values.T))

    @cached_property
    def pooled(self) -> LabelRanks:
        return LabelRanks(self.truth.reshape(1, -1), self.values.reshape(1, -1))


def _check_shape(truth: Bools, given: Bools | Floats, name: str) -> None:
    if given.shape != truth.shape:
        raise InputError(f"{name} have shape {given.shape}, but the labels have {truth.shape}.")
