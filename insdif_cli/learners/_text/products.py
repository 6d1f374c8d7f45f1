"""Inner products of sparse rows with many others."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from insdif_cli.arrays import Indices

_COMMON = 1 / 30  # of the rows. A column in more than that share is quicker as a dense product.
_FEW = 8  # rows, for which no dense copy pays


class InnerProducts:
    """Inner products with the rows of a matrix, which is given by its columns as CSR."""

    def __init__(self, columns: sparse.csr_matrix, n_queries: int) -> None:
        self._columns = columns
        self._common: Any = None
        if n_queries > _FEW:
            is_common = np.diff(columns.indptr) > _COMMON * columns.shape[1]
            self._common = np.flatnonzero(is_common)
            self._rare = np.flatnonzero(~is_common)
            self._dense = columns[self._common].T.toarray()
            self._columns = columns[self._rare]

    def of(self, rows: sparse.csr_matrix, start: int = 0) -> Any:
        """Return a row of products for each of these, with the matrix's rows from `start` on."""
        if self._common is None:
            return safe_sparse_dot(rows, self._columns, dense_output=True)[:, start:]
        products = rows[:, self._common].toarray() @ self._dense[start:].T
        of_rare = safe_sparse_dot(rows[:, self._rare], self._columns, dense_output=True)
        products += of_rare[:, start:]
        return products


def gram_of(matrix: sparse.csr_matrix, rows: Indices) -> Any:
    """Return the inner products of a few of its rows, at a cost that does not depend on its width.

    A column that only one of them has counts on the diagonal alone, and the others are made dense.
    """
    starts = matrix.indptr[rows]
    sizes = matrix.indptr[rows + 1] - starts
    owners = np.repeat(np.arange(len(rows)), sizes)
    entries = np.arange(len(owners)) + (starts - sizes.cumsum() + sizes)[owners]
    values = matrix.data[entries]
    _, columns, counts = np.unique(matrix.indices[entries], return_inverse=True, return_counts=True)
    is_shared = counts > 1
    places = np.where(is_shared, is_shared.cumsum(), 0)  # the others all go to column 0
    compact = np.zeros((len(rows), is_shared.sum() + 1), matrix.dtype)
    compact[owners, places[columns]] = values
    compact[:, 0] = 0
    gram = compact @ compact.T
    np.fill_diagonal(gram, np.bincount(owners, np.square(values), len(rows)))
    return gram
