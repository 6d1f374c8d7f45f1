"""Entropies of binned features, for all features at once. Each count is a sparse product."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse, special

from insdif_cli.arrays import Bools, Floats, Matrix, dense, rows_of_entries
from insdif_cli.learners._core.memory import require_memory

_BINS = 3


class Bins:
    """Each feature in three bins of equal width, beside the labels. f is a feature, l a label.

    Only the two bins that do not hold zero are stored, so sparse features stay sparse. The third
    bin's counts are what those two leave.
    """

    def __init__(self, features: Matrix, labels: Bools) -> None:
        matrix = sparse.csr_matrix(features)
        self.n_rows, self.width = matrix.shape
        self.labels = labels
        lowest = dense(matrix.min(axis=0)).ravel()
        spans = dense(matrix.max(axis=0)).ravel() - lowest
        self.is_constant = spans == 0

        def bin_of(values: Any, columns: Any) -> Any:
            edges = (lowest[columns] + spans[columns] * at / _BINS for at in range(1, _BINS))
            return np.sum([values >= edge for edge in edges], axis=0)

        of_zero = bin_of(0, slice(None))
        slots = (bin_of(matrix.data, matrix.indices) - of_zero[matrix.indices]) % _BINS
        is_stored = slots > 0
        columns = (slots - 1) * self.width + matrix.indices
        places = rows_of_entries(matrix)[is_stored], columns[is_stored]
        ones = np.ones(len(places[0]), np.int32)
        self._by_row = sparse.csr_matrix((ones, places), (self.n_rows, 2 * self.width))
        self._by_bin = self._by_row.T.tocsr()
        counts = np.arange(self.n_rows + 1)
        self._terms = special.entr(counts / self.n_rows)  # each count's part in an entropy

    def parts_by(self, feature: int) -> list[Bools]:
        """Return the rows in each of a feature's bins, first for the one that holds zero."""
        stored = list(self._by_bin[[feature, self.width + feature]].toarray() > 0)
        return [~(stored[0] | stored[1]), *stored]

    def entropy(self, parts: list[Bools]) -> Floats:
        """Return H(f, Z) for each f, where Z says which part a row is in."""
        total = np.zeros(self.width)
        for part in parts:
            stored = (self._by_bin @ part.astype(np.int32)).reshape(2, self.width)
            total += self._terms[stored].sum(axis=0) + self._terms[part.sum() - stored.sum(axis=0)]
        return total

    def entropy_with_labels(self, parts: list[Bools]) -> Floats:
        """Return the sum of H(f, Z, l) over the labels, for each f."""
        total = np.zeros(self.width)
        for counts in self._counts_in(parts):
            total += self._terms.take(counts).sum(axis=(0, 2))
        return total

    def entropy_of_labels(self, parts: list[Bools]) -> float:
        """Return the sum of H(Z, l) over the labels."""
        total = 0.0
        for part in parts:
            on = self.labels[part].sum(axis=0)
            total += self._terms[on].sum() + self._terms[part.sum() - on].sum()
        return total

    def entropy_of(self, parts: list[Bools]) -> float:
        """Return H(Z)."""
        return float(self._terms[[part.sum() for part in parts]].sum())

    def _counts_in(self, parts: list[Bools]) -> Iterator[Any]:
        """The largest part's counts are what the others leave, which spares its product."""
        *smaller, _ = sorted(filter(np.any, parts), key=np.count_nonzero)
        left = self._all_counts
        for part in smaller:
            counts = self._counts(part)
            left = left - counts
            yield counts
        yield left

    @cached_property
    def _all_counts(self) -> Any:
        n_cells = self.width * self.labels.shape[1]
        what = f"Counting {self.width:,} features by {self.labels.shape[1]:,} labels"
        require_memory(200 * n_cells, what, "Use fewer features or labels.")
        return self._counts(np.ones(self.n_rows, bool))

    def _counts(self, part: Bools) -> Any:
        """Return the part's rows by bin and label value, then by feature, and then by label."""
        rows = self._by_row[part]
        labels = self.labels[part].astype(np.int32)
        counts = np.empty((2, _BINS, self.width, labels.shape[1]), np.intp)
        on, off = counts
        on[1:] = (rows.T @ labels).reshape(2, self.width, -1)
        on[0] = labels.sum(axis=0) - on[1] - on[2]
        off[1:] = rows.getnnz(axis=0).reshape(2, self.width, 1) - on[1:]
        off[0] = len(labels) - labels.sum(axis=0) - off[1] - off[2]
        return counts.reshape(2 * _BINS, self.width, -1)
