"""The blocks of a feature matrix that holds a text: a table, the text's terms, and an embedding."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, dense
from insdif_cli.learners._geometry.quantiles import quantile_of

_QUANTILES = 64
_WAVES = np.array([1, 2, 3])


class Blocks(NamedTuple):
    terms: Any  # CSR, with rows of unit length
    table: Any  # CSR
    embedding: Any  # dense

    def rows(self, chosen: Any) -> "Blocks":
        return Blocks(*(block[chosen] for block in self))


def graded_columns(table: sparse.csr_matrix) -> tuple[Indices, Floats]:
    """Return the columns that are not 0/1, and their quantiles."""
    graded = np.unique(table.indices[table.data != 1])
    levels = np.linspace(0, 1, _QUANTILES)
    quantiles = [np.quantile(dense(table[:, [at]]), levels) for at in graded]
    return graded, np.maximum.accumulate(np.reshape(quantiles, (-1, _QUANTILES)), axis=1)


def expanded(table: sparse.csr_matrix, graded: Indices, quantiles: Floats) -> sparse.csr_matrix:
    """Replace each graded column by a few cosines of its quantile.

    A linear model of those can bend, and does not mind a long tail or a column of noise.
    """
    if not len(graded):
        return table
    shares = np.column_stack(list(map(quantile_of, dense(table[:, graded]).T, quantiles)))
    waves = np.cos(np.pi * shares[:, :, None] * _WAVES) / _WAVES
    flags = table[:, np.delete(np.arange(table.shape[1]), graded)]
    return sparse.hstack([flags, sparse.csr_matrix(waves.reshape(len(shares), -1))], "csr")
