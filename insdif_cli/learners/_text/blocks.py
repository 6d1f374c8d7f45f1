"""The blocks of a feature matrix that holds a text: its terms, a table, and an embedding."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Indices, rows_of_entries


class Blocks(NamedTuple):
    terms: Any  # CSR, with rows of unit length
    table: Any  # CSR
    embedding: Any  # dense

    def rows(self, chosen: Any) -> "Blocks":
        return Blocks(*(block[chosen] for block in self))


def category_of(indicators: sparse.csr_matrix) -> Indices:
    """Return the column in which each row has its value, or -1 for a row with none."""
    categories = np.full(indicators.shape[0], -1)
    categories[rows_of_entries(indicators)] = indicators.indices
    return categories


def crossed(rows: sparse.csr_matrix, indicators: sparse.csr_matrix) -> sparse.csr_matrix:
    """Return a set of columns for each category, with each row in the set of its own."""
    categories = category_of(indicators)[rows_of_entries(rows)]
    columns = rows.indices + rows.shape[1] * np.maximum(categories, 0)
    shape = rows.shape[0], rows.shape[1] * indicators.shape[1]
    return sparse.csr_matrix((rows.data * (categories >= 0), columns, rows.indptr), shape)
