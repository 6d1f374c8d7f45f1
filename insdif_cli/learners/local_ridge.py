import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dposv

from insdif_cli.arrays import Floats, Indices, Labels, Matrix, above, row_blocks, stacked, unit_rows
from insdif_cli.errors import InputError
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import Size
from insdif_cli.learners._core.validation import Count, Positive
from insdif_cli.learners._text.products import InnerProducts, gram_of
from insdif_cli.learners.base import Classifier

_MOST_IN_DOUBLE = 1500  # rows. Single precision halves the time and the memory of the search.
_COSINES_AT_ONCE = 1 << 23


@dataclass(eq=False, repr=False)
class LocalRidge(Classifier):
    """Kernel ridge regression on each example's nearest neighbours, for very many labels.

    It needs no training, and the number of labels costs nothing. Neighbours are by cosine, so it
    suits rows of TF-IDF. Its outputs are CSR matrices: only the neighbours' labels get a score, and
    the others rank last. Labels that score above 1/2 are predicted.

    Args:
        n_neighbors: how many training examples each fit has.
        alpha: the penalty.
    """

    n_neighbors: Count = 120
    alpha: Positive = 1.0

    _title = "Local ridge"
    _description = "is kernel ridge regression on each example's {n_neighbors} nearest neighbours"
    _is_sparse = True
    _bytes_per_cell = 0
    _depends_on_origin = True
    _takes = ("widths", "groups")
    _form = staticmethod(sparse.csr_matrix)

    def _fit(  # type: ignore[override]
        self, features: Matrix, labels: Labels, widths: Any = (0, 0), groups: Indices | None = None
    ) -> Callable[[Indices], Matrix]:
        """Return what gives the out-of-fold scores of some rows."""
        self.n_skipped_ = widths[0]
        if self.n_skipped_:
            warnings.warn("Beside a text, local_ridge does not use other columns.", stacklevel=2)
        is_small = features.shape[0] <= _MOST_IN_DOUBLE
        self.rows_ = self._unit(features, np.float64 if is_small else np.float32)
        self.columns_ = self.rows_.T.tocsr()
        self.labels_ = labels
        group_of = np.arange(labels.shape[0]) if groups is None else groups
        return lambda rows: self._of_unit(
            self.rows_[rows], lambda at: group_of == group_of[rows[at]]
        )

    def _scores(self, features: Matrix) -> Matrix:
        return self._of_unit(self._unit(features, self.rows_.dtype))

    def _unit(self, features: Matrix, dtype: Any) -> Matrix:
        rows = features[:, self.n_skipped_ :] if self.n_skipped_ else features.copy()
        rows.sum_duplicates()
        return unit_rows(rows).astype(dtype, copy=False)

    def _of_unit(self, queries: Matrix, hidden_from: Callable[[int], Any] | None = None) -> Matrix:
        """`hidden_from` gives the training rows that a query may not have as neighbours."""
        n_train = self.rows_.shape[0]
        products = InnerProducts(self.columns_, queries.shape[0])

        def of_block(block: slice) -> Matrix:
            found = []
            for at, cosines in enumerate(products.of(queries[block]), block.start):
                if hidden_from:
                    cosines[hidden_from(at)] = -np.inf
                found.append(self._weights(cosines))
            places, weights = zip(*found, strict=True)
            parts = (
                np.concatenate(weights),
                np.concatenate(places),
                np.cumsum([0, *map(len, places)]),
            )
            scores = sparse.csr_matrix(parts, (len(found), n_train)) @ self.labels_
            return scores.sorted_indices()

        blocks = row_blocks(queries.shape[0], max(n_train, 1 << 15), _COSINES_AT_ONCE)
        return stacked(list(threads.mapped(of_block, blocks)))

    def _weights(self, cosines: Floats) -> tuple[Indices, Floats]:
        """Return one query's neighbours, and the weight of each one's labels."""
        nearest = _highest(cosines, self.n_neighbors)
        if not len(nearest):
            return nearest, np.empty(0)
        kernel = np.exp(gram_of(self.rows_, nearest) - 1, dtype=float)
        kernel.flat[:: len(nearest) + 1] += self.alpha
        to_query = np.exp(cosines[nearest] - 1, dtype=float)
        _, weights, failed = dposv(kernel.T, to_query, overwrite_a=True)
        if failed:
            problem = f"A penalty of {self.alpha:g} is too small for these examples."
            raise InputError(problem, key="alpha")
        return nearest, weights

    def _label_sets(self, scores: Matrix) -> Matrix:
        return above(scores, 0.5)

    def _memory(self, size: Size) -> float:
        return 40 * size.nonzeros


def _highest(values: Floats, count: int) -> Indices:
    """Return the places of the highest finite values. Of tied ones, the first are taken.

    `np.partition` is slow where most values are zero. The maxima of some groups give a floor that
    `count` values reach, and few exceed.
    """
    n_groups = min(4 * count, len(values))
    maxima = values[: len(values) // n_groups * n_groups].reshape(-1, n_groups).max(axis=0)
    floor = np.sort(maxima)[-min(count, n_groups)]
    higher = np.flatnonzero(values > floor)
    if len(higher) >= count or floor == -np.inf:
        return higher[np.argsort(-values[higher], stable=True)[:count]]
    return np.append(higher, np.flatnonzero(values == floor)[: count - len(higher)])
