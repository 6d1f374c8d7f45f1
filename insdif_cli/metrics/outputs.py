"""A method's outputs beside the true labels, with the work that several metrics share."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import (
    Bools,
    Floats,
    Indices,
    Labels,
    Matrix,
    only_where,
    rows_of_entries,
    scores_at,
    sparse_labels,
    stored_values,
)
from insdif_cli.errors import InputError


class UndefinedError(InputError):
    """A metric has no value on these labels."""


def rankable(labels: Any, observed: Bools | None = None) -> Bools:
    """Which examples have both a true and a false label."""
    sizes = np.ravel(labels.sum(axis=1))
    return (sizes > 0) & (sizes < n_known(labels, observed, axis=1))


def n_known(labels: Any, observed: Bools | None, axis: int) -> Indices:
    """Count the known cells of each label, or with axis 1 of each example."""
    if observed is None:
        return np.full(labels.shape[1 - axis], labels.shape[axis])
    return observed.sum(axis=axis)


class Sets:
    """`observed` says which labels are known, if not all are. An unknown one is off in `labels`."""

    def __init__(self, labels: Any, predictions: Any, observed: Bools | None = None) -> None:
        self.truth = sparse_labels(labels)
        self.chosen = sparse_labels(predictions, "predictions")
        _check_shape(self.truth, self.chosen, "predictions")
        self.observed = observed
        self.n_known = n_known(self.truth, observed, axis=0)
        if observed is not None:
            self.chosen = only_where(self.chosen, observed)

    @cached_property
    def by_known_label(self) -> tuple[Indices, ...]:
        return tuple(counts[self.n_known > 0] for counts in self.by_label)

    @cached_property
    def by_example(self) -> tuple[Indices, ...]:
        """How many labels are right, true and chosen."""
        return self._counts(axis=1)

    @cached_property
    def by_label(self) -> tuple[Indices, ...]:
        return self._counts(axis=0)

    def _counts(self, axis: int) -> tuple[Indices, ...]:
        parts = self.truth.multiply(self.chosen), self.truth, self.chosen
        return tuple(part.getnnz(axis).astype(np.intp) for part in parts)


class LabelRanks:
    """Where each true entry stands in its row. Ties count against it.

    Only the scores are sorted, never their indices, and only the true ones are looked up. Those
    come by row, and within a row in rising order.
    """

    def __init__(self, rows: Indices, true_scores: Floats, scores: Matrix, width: Indices) -> None:
        """`width` is each row's number of known entries. An unknown one is at minus infinity."""
        order = np.lexsort((true_scores, rows))
        self.row = rows[order]
        self.score = true_scores[order]
        self.width = width
        self.sizes = np.bincount(rows, minlength=scores.shape[0])
        self._true_ends = np.append(0, self.sizes.cumsum())
        self.place = np.arange(len(rows)) - self._true_ends[self.row]
        self.rising, self._ends = _sorted_rows(scores)
        self._at = self._search(self.rising, self._ends, "left")
        self.is_scored = self.score > -np.inf
        # How many are scored at least as high, and the true among them:
        self.rank = np.where(self.is_scored, self._ends[self.row + 1] - self._at, width[self.row])
        self.true_rank = self._true_ends[self.row + 1] - self._among_true("left")

    @cached_property
    def false_ahead(self) -> Indices:
        """The false entries scored at least as high."""
        return self.rank - self.true_rank

    @cached_property
    def false_tied(self) -> Indices:
        above = self._ends[self.row + 1] - self._search(self.rising, self._ends, "right")
        true_above = self._true_ends[self.row + 1] - self._among_true("right")
        return self.false_ahead - (above - true_above)

    @cached_property
    def position(self) -> Indices:
        """From 1, in a list that puts tied true entries after the false ones."""
        return self.false_ahead + self.sizes[self.row] - self.place

    @cached_property
    def next_lower(self) -> Floats:
        """The highest score below each, or NaN."""
        lower = self.rising[self._at - 1]
        return np.where((self._at > self._ends[self.row]) & (lower > -np.inf), lower, np.nan)

    @cached_property
    def has_both(self) -> Bools:
        return (self.sizes > 0) & (self.sizes < self.width)

    def in_full(self) -> "LabelRanks":
        """Return it to a metric that needs the rank of every true entry."""
        if count := np.count_nonzero(~self.is_scored):
            raise UndefinedError(
                f"This metric needs a full ranking, but {count:,} true labels have no score. Use "
                "one of the top few, such as precision_at_5."
            )
        return self

    def sums(self, values: Any) -> Floats:
        """Sum the values of each row's true entries."""
        return np.bincount(self.row, values, len(self.sizes)).astype(float)

    def mean(self, values: Any, kept: Bools, divisor: Any, nothing: str) -> float:
        """Return the mean over the `kept` rows of each one's sum of `values` over its `divisor`."""
        if not kept.any():
            raise UndefinedError(nothing)
        return float(np.mean(self.sums(values)[kept] / np.broadcast_to(divisor, len(kept))[kept]))

    def _among_true(self, side: Any) -> Indices:
        return self._search(self.score, self._true_ends, side)

    def _search(self, rising: Floats, ends: Indices, side: Any) -> Indices:
        """Run a binary search within its row for every true entry at once."""
        if len(ends) == 2:
            return np.searchsorted(rising, self.score, side)
        is_below = np.less if side == "left" else np.less_equal
        low = ends[self.row]
        high = ends[self.row + 1]
        for _ in range(int(np.diff(ends).max()).bit_length()):
            middle = (low + high) // 2
            goes_up = is_below(rising.take(middle, mode="clip"), self.score) & (middle < high)
            low = np.where(goes_up, middle + 1, low)
            high = np.where(goes_up, high, middle)
        return low


class Scores:
    def __init__(self, labels: Any, scores: Any, observed: Bools | None = None) -> None:
        self.truth = sparse_labels(labels)
        self.observed = observed
        if sparse.issparse(scores):
            self.values = sparse.csr_matrix(scores, dtype=np.float64)
        else:
            self.values = np.asarray(scores).astype(np.float64, copy=False)
        _check_shape(self.truth, self.values, "scores")
        if not np.isfinite(stored_values(self.values)).all():
            raise InputError("scores must be finite, but they hold NaN or infinity.")
        self.rows = rows_of_entries(self.truth)
        self.true_scores = scores_at(self.values, self.rows, self.truth.indices)

    @cached_property
    def by_example(self) -> LabelRanks:
        width = n_known(self.truth, self.observed, axis=1)
        return LabelRanks(self.rows, self.true_scores, self._ranked, width)

    @cached_property
    def by_label(self) -> LabelRanks:
        labels = self.truth.indices.astype(np.intp)
        width = n_known(self.truth, self.observed, axis=0)
        return LabelRanks(labels, self.true_scores, self._ranked.T, width)

    @cached_property
    def pooled(self) -> LabelRanks:
        n_cells = n_known(self.truth, self.observed, axis=0).sum(keepdims=True)
        return LabelRanks(np.zeros_like(self.rows), self.true_scores, self.known[None], n_cells)

    @property
    def known(self) -> Floats:
        """The scores of all the known cells."""
        values = stored_values(self._ranked).ravel()
        return values if self.observed is None else values[values > -np.inf]

    @cached_property
    def _ranked(self) -> Matrix:
        if self.observed is None:
            return self.values
        if sparse.issparse(self.values):
            return only_where(self.values, self.observed)
        return np.where(self.observed, self.values, -np.inf)


def _sorted_rows(scores: Matrix) -> tuple[Floats, Indices]:
    """Return each row's scores in rising order, end to end, and where the rows end."""
    if not sparse.issparse(scores):
        rising = np.array(scores, order="C")
        rising.sort(axis=1)
        return rising.ravel(), scores.shape[1] * np.arange(len(scores) + 1)
    rows = scores.tocsr(copy=True)
    for start, end in pairwise(np.unique(rows.indptr).tolist()):
        rows.data[start:end].sort()
    return rows.data, rows.indptr.astype(np.intp)


def _check_shape(truth: Labels, given: Matrix, name: str) -> None:
    if given.shape != truth.shape:
        raise InputError(f"{name} have shape {given.shape}, but the labels have {truth.shape}.")
