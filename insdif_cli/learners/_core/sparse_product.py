"""A sparse matrix times a few vectors, with the sums of a row kept in registers."""

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.lanes import LANES, aligned_zeros, broadcast, load, store

_ABREAST = 2 * LANES  # sums that stay in registers


def times_each(matrix: sparse.csr_matrix, vectors: Floats) -> Floats:
    """Return the matrix times each row of `vectors`, as rows."""
    result = np.empty((len(vectors), matrix.shape[0]))
    for start in range(0, len(vectors), _ABREAST):
        batch = vectors[start : start + _ABREAST]
        packed = aligned_zeros(matrix.shape[1], 2)
        packed.reshape(-1, _ABREAST)[:, : len(batch)] = batch.T
        sums = _times_packed(matrix.data, matrix.indices, matrix.indptr, packed)
        result[start : start + _ABREAST] = sums[:, : len(batch)].T
    return result


@compiled
def _times_packed(data: Floats, indices: Indices, ends: Indices, packed: Floats) -> Floats:
    result = np.empty((len(ends) - 1, _ABREAST))
    for row in range(len(ends) - 1):
        first = second = broadcast(0.0)
        for entry in range(np.uintp(ends[row]), np.uintp(ends[row + 1])):
            value = broadcast(np.float64(data[entry]))
            at = 2 * np.intp(indices[entry])
            first = first + value * load(packed, at)
            second = second + value * load(packed, at + 1)
        store(result, 2 * row, first)
        store(result, 2 * row + 1, second)
    return result
