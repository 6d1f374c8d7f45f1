"""The columns beside a text, each as a block of unit length, so that a learner can weigh them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Indices, Matrix, dense, rows_of_entries
from insdif_cli.learners._geometry.quantiles import quantile_of
from insdif_cli.model.features.tfidf import idf_of

_QUANTILES = 64
_KNOTS = 8


@dataclass(frozen=True, eq=False)
class ColumnBlocks:
    """A category or a list gives TF-IDF of its items, and a number linear splines of its rank.

    Splines can bend, and do not mind a long tail. A missing value gives zeros.
    """

    items: Indices  # the encoded features that are items of at least two rows
    idf: Floats
    graded: Indices  # those that are numbers
    quantiles: Floats
    columns: Indices  # the file's column that each output belongs to

    @classmethod
    def fit(cls, table: Matrix, columns: Indices, is_number: Bools) -> Self:
        """`columns` and `is_number` describe each of the encoded table's features."""
        counts = np.ravel((table == 1).sum(axis=0))
        items = np.flatnonzero(~is_number & (counts > 1))
        graded = []
        quantiles = []
        for at in np.flatnonzero(is_number):
            values = dense(table[:, [at]])
            known = values[~np.isnan(values)]
            if len(known) and known.min() < known.max():
                graded.append(at)
                quantiles.append(np.quantile(known, np.linspace(0, 1, _QUANTILES)))
        return cls(
            items,
            idf_of(counts[items], table.shape[0]),
            np.array(graded, np.intp),
            np.maximum.accumulate(np.reshape(quantiles, (-1, _QUANTILES)), axis=1),
            np.append(columns[items], np.repeat(columns[graded], _KNOTS)),
        )

    def transform(self, table: Matrix) -> sparse.csr_matrix:
        present = sparse.csr_matrix(table[:, self.items] == 1).multiply(self.idf[None])
        splines = map(_splines, dense(table[:, self.graded]).T, self.quantiles)
        blocks = sparse.hstack([present, *splines], "csr")
        cells = rows_of_entries(blocks) * (self.columns.max(initial=0) + 1)
        _, owners = np.unique(cells + self.columns[blocks.indices], return_inverse=True)
        blocks.data /= np.sqrt(np.bincount(owners, np.square(blocks.data)))[owners]
        return blocks


def _splines(values: Floats, quantiles: Floats) -> sparse.csr_matrix:
    """The least and the greatest value lie on the outer knots, so a flag is like a category."""
    low, high = quantile_of(quantiles[[0, -1]], quantiles)
    ranks = np.clip((quantile_of(values, quantiles) - low) / (high - low), 0, 1)
    heights = 1 - np.abs(ranks[:, None] * (_KNOTS - 1) - np.arange(_KNOTS))
    return sparse.csr_matrix(np.where(heights > 0, heights, 0))
