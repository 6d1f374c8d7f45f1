"""How text_ridge took the columns beside a text in model files up to format 5."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, Matrix, dense
from insdif_cli.learners._geometry.quantiles import quantile_of

FREQUENCIES = np.array([1, 2, 3])


@dataclass(frozen=True, eq=False)
class QuantileCosines:
    """The 0/1 columns, and then a few cosines of the quantile of each other one."""

    graded: Indices
    quantiles: Floats

    def transform(self, table: Matrix) -> sparse.csr_matrix:
        shares = np.column_stack(
            list(map(quantile_of, dense(table[:, self.graded]).T, self.quantiles))
        )
        cosines = np.cos(np.pi * shares[:, :, None] * FREQUENCIES) / FREQUENCIES
        flags = table[:, np.delete(np.arange(table.shape[1]), self.graded)]
        blocks = flags, cosines.reshape(len(shares), -1)
        return sparse.hstack(list(map(sparse.csr_matrix, blocks)), "csr")
