"""Exact nearest neighbours."""

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, row_blocks
from insdif_cli.learners._core import threads
from insdif_cli.learners._geometry.distances import TIE, Points

_MOST_SKIPPED = 8


def neighbours(
    points: Points, targets: Points, count: int, self_indices: Indices | None = None
) -> sparse.csr_matrix:
    """Return a 0/1 matrix, points x targets, of each point's `count` nearest. The first wins a tie.

    `self_indices[i]` is the target that is point i itself, or -1. It is never chosen.
    A row has fewer than `count` where there are too few targets.
    """
    count = min(count, len(targets))
    step = max(1, min(_MOST_SKIPPED, len(targets) // (16 * count)))

    def search(block: slice) -> sparse.csr_matrix:
        squared = points[block].squared_distances(targets)
        if self_indices is not None:
            rows = np.flatnonzero(self_indices[block] >= 0)
            squared[rows, self_indices[block][rows]] = np.inf
        # The nearest among a share of the targets give a ceiling that few others lie under.
        ceiling = np.partition(squared[:, ::step], count - 1, axis=1)[:, count - 1]
        ceiling = np.minimum(ceiling * (1 + 2 * TIE), np.finfo(float).max)
        rows, columns = np.divmod(np.flatnonzero(squared <= ceiling[:, None]), len(targets))
        kept = _least_of_each_row(rows, squared[rows, columns], count)
        return sparse.csr_matrix((np.ones(len(kept)), (rows[kept], columns[kept])), squared.shape)

    blocks = row_blocks(len(points), len(targets), least=128)
    return sparse.vstack(list(threads.mapped(search, blocks)), "csr")


def _least_of_each_row(rows: Indices, values: Floats, count: int) -> Indices:
    """Return the places of each row's `count` least values. `rows` is sorted."""
    starts = rows.searchsorted(rows)
    ends = rows.searchsorted(rows, "right")
    edges = values[np.lexsort((values, rows))][np.minimum(starts + count, ends) - 1]
    # Values that tie with the last one that fits stay in the targets' order.
    sides = (values >= edges * (1 - 2 * TIE)).astype(int) + (values > edges * (1 + 2 * TIE))
    return np.lexsort((sides, rows))[np.arange(len(rows)) - starts < count]
