"""The least and the most labels that a row gets."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, Matrix, dense, rows_of_entries, top_k


class Bounds(NamedTuple):
    least: int = 0
    most: int | None = None
    unforced_rows: Indices | None = None  # whose text is empty

    def applied_to(self, scores: Matrix, chosen: Any, thresholds: Floats | float | None) -> Any:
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
