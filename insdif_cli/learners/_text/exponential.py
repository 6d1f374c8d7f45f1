"""text_ridge's exponential kernel, which needs the training rows to score new ones."""

from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.learners._text.blocks import Blocks
from insdif_cli.learners._text.products import InnerProducts


def of_terms(cosines: Any) -> Any:
    cosines -= 1
    return np.exp(cosines, out=cosines)


def of_embedding(cosines: Any) -> Any:
    return np.exp(2 * (cosines - 1))


class Kernel:
    """The kernel with the training rows, whose terms and weighted table are stored by column."""

    def __init__(self, training: Blocks, embedding_weight: float, n_queries: int) -> None:
        self._terms = InnerProducts(training.terms, n_queries)
        self._table = InnerProducts(training.table, n_queries) if training.table.nnz else None
        self._embedding = training.embedding
        self._embedding_weight = embedding_weight

    def of(self, rows: Blocks, start: int = 0) -> Any:
        """Return a row for each of these, with the training rows from `start` on."""
        kernel = of_terms(self._terms.of(rows.terms, start))
        if self._table:
            kernel += self._table.of(sparse.csr_matrix(rows.table), start)
        if self._embedding_weight:
            cosines = rows.embedding @ self._embedding[start:].T
            kernel += self._embedding_weight * of_embedding(cosines)
        return kernel
