"""The columns of a very wide sparse matrix that hold a value in the training rows.

An empty column teaches a learner nothing, but would cost it time and memory.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Indices, Matrix, used_columns

_WIDE = 100_000  # features


@dataclass(frozen=True, eq=False)
class UsedColumns:
    columns: Indices | None = None  # None keeps them all

    @classmethod
    def fit(cls, features: Matrix) -> Self:
        is_wide = sparse.issparse(features) and features.shape[1] > _WIDE
        return cls(used_columns(features)[0] if is_wide else None)

    def transform(self, features: Matrix) -> Matrix:
        """SciPy's own indexing would take memory for every column."""
        if self.columns is None:
            return features
        entries = sparse.csr_matrix(features).tocoo()
        is_kept = np.isin(entries.col, self.columns, kind="sort")
        places = entries.row[is_kept], np.searchsorted(self.columns, entries.col[is_kept])
        shape = features.shape[0], len(self.columns)
        return sparse.csr_matrix((entries.data[is_kept], places), shape)
