"""Exact nearest neighbours."""

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices
from insdif_cli.learners._geometry.distances import TIE, Points, map_distances


def neighbours(
    points: Points, targets: Points, count: int, own: Indices | None = None
) -> sparse.csr_matrix:
    """A 0/1 matrix, points x targets, of each point's `count` nearest. The first wins a tie.

    `own[i]` is the target that is point i itself, or -1. It is never chosen. A row has fewer than
    `count` where there are too few targets.
    """
    count = min(count, len(targets))

    def search(block: slice, distances: Floats) -> sparse.csr_matrix:
        if own is not None:
            rows = np.flatnonzero(own[block] >= 0)
            distances[rows, own[block][rows]] = np.inf
        edge = np.partition(distances, count - 1, axis=1)[:, count - 1]
        ceiling = np.minimum(edge * (1 + TIE), np.finfo(float).max)
        rows, columns = np.divmod(np.flatnonzero(distances <= ceiling[:, None]), len(targets))
        # Those that tie with the edge come last, and each row then keeps its first `count`.
        is_tied = distances[rows, columns] >= edge[rows] * (1 - TIE)
        order = np.lexsort((is_tied, rows))
        kept = order[np.arange(len(rows)) - rows.searchsorted(rows) < count]
        return sparse.csr_matrix((np.ones(len(kept)), (rows[kept], columns[kept])), distances.shape)

    return sparse.vstack(list(map_distances(search, points, targets)), "csr")
