"""The least and the most labels that a row gets, and the labels that it gets only alone."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, Labels, Matrix, dense, rows_of_entries, top_k

_BY_CHANCE = 20  # rows in which a label should have had company, for it to stand alone


class Bounds(NamedTuple):
    least: int = 0
    most: int | None = None
    unforced_rows: Indices | None = None  # whose text is empty
    lone_labels: Indices | None = None

    def applied_to(self, scores: Matrix, chosen: Any, thresholds: Floats | float | None) -> Any:
        chosen = self._within_sizes(scores, chosen, thresholds)
        if self.lone_labels is None or self.least > 1 or chosen is None:
            return chosen
        return _with_each_alone(scores, chosen, self.lone_labels)

    def _within_sizes(self, scores: Matrix, chosen: Any, thresholds: Floats | float | None) -> Any:
        """Keep a row's best labels, or add its next best among those that may be applied."""
        if scores is None or not (self.least or (self.most and chosen is not None)):
            return chosen
        sizes = np.zeros(scores.shape[0], int) if chosen is None else np.ravel(chosen.sum(axis=1))
        if self.least <= sizes.min() and sizes.max() <= (self.most or np.inf):
            return chosen
        kept = sparse.csr_matrix(scores.shape if chosen is None else chosen, dtype=bool)
        if self.most and len(rows := np.flatnonzero(sizes > self.most)):
            candidates = _among(scores[rows], kept[rows], True)
            surplus = kept[rows] > _best(candidates, np.full(len(rows), self.most))
            kept = kept > _at_rows(surplus, rows, kept.shape)
        lacking = self.least - sizes
        if self.unforced_rows is not None:
            lacking[self.unforced_rows] = 0
        if len(rows := np.flatnonzero(lacking > 0)):
            is_barred = np.broadcast_to(thresholds == np.inf, scores.shape[1])
            candidates = _among(scores[rows], kept[rows], False, is_barred)
            kept = kept + _at_rows(_best(candidates, lacking[rows]), rows, kept.shape)
        return kept if sparse.issparse(scores) else kept.toarray()


def lone_labels_of(labels: Labels) -> Indices | None:
    """Return those that never had another beside them, where the other labels often have."""
    n_uses = labels.getnnz(axis=0)
    n_with_company = labels[labels.getnnz(axis=1) > 1].getnnz(axis=0)
    usual_share = n_with_company.sum() / np.maximum(n_uses.sum() - n_uses, 1)
    lone = np.flatnonzero((n_with_company == 0) & (n_uses * usual_share >= _BY_CHANCE))
    return lone if len(lone) else None


def _with_each_alone(scores: Matrix, chosen: Any, lone_labels: Indices) -> Any:
    """Such a label stays only as its row's best, and then no other does."""
    kept = sparse.csr_matrix(chosen, dtype=bool)
    rows = np.flatnonzero(kept[:, lone_labels].getnnz(axis=1))
    if not len(rows):
        return chosen
    best = _best(_among(scores[rows], kept[rows], True), np.ones(len(rows), int)).indices
    cells = kept[rows].tocoo()
    is_best = cells.col == best[cells.row]
    is_dropped = ~is_best & (
        np.isin(cells.col, lone_labels) | np.isin(best, lone_labels)[cells.row]
    )
    kept = kept > sparse.csr_matrix((is_dropped, (rows[cells.row], cells.col)), kept.shape)
    return kept if sparse.issparse(scores) else kept.toarray()


def _among(scores: Matrix, chosen: Matrix, are_chosen: bool, is_barred: Any = None) -> Matrix:
    """Put at minus infinity each score that is no candidate. `scores` is overwritten."""
    if sparse.issparse(scores):
        values = scores.data
        labels = scores.indices
        is_chosen = np.ravel(dense(chosen[rows_of_entries(scores), labels]))
    else:
        values = scores
        labels = np.arange(scores.shape[1])
        is_chosen = chosen.toarray()
    values[is_chosen != are_chosen] = -np.inf
    if is_barred is not None:
        values[..., is_barred[labels]] = -np.inf
    return scores


def _best(candidates: Matrix, counts: Indices) -> sparse.csr_matrix:
    places, values = top_k(candidates, counts.max())
    is_taken = np.isfinite(values) & (np.arange(places.shape[1]) < counts[:, None])
    cells = is_taken.nonzero()[0], places[is_taken]
    return sparse.csr_matrix((is_taken[is_taken], cells), candidates.shape)


def _at_rows(part: sparse.csr_matrix, rows: Indices, shape: tuple[int, int]) -> sparse.csr_matrix:
    return sparse.csr_matrix((part.data, (rows[rows_of_entries(part)], part.indices)), shape)
