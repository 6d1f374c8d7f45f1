"""Euclidean distances by matrix products, a block of rows at a time."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from insdif_cli.arrays import Floats, Indices, Matrix, dense, in_form_of, row_blocks
from insdif_cli.errors import InputError
from insdif_cli.learners._core import threads

# Values this close, relatively, are equal. Otherwise rounding would decide every true tie.
TIE = 1e-9
# |x|^2 + |z|^2 - 2 x.z loses too many digits where it is this small beside |x|^2.
_CANCELLED = 1e-5
_CACHE_CELLS = 1 << 17  # a block this small stays in cache for the passes after its product


class Space(Protocol):
    """Examples with a distance between them: points or bags."""

    def __len__(self) -> int: ...
    def __getitem__(self, which: slice | Indices) -> Self: ...
    def distances(self, other: Self) -> Floats: ...


class Points:
    """Rows of a dense or sparse matrix under the Euclidean distance."""

    def __init__(self, rows: Matrix, squared_norms: Floats | None = None) -> None:
        self.rows = rows
        if squared_norms is None:
            squared_norms = row_norms(rows, squared=True)
            if not squared_norms.max(initial=0) < 1e300:
                raise InputError("The features are too large to square. Scale them first.")
        self.squared_norms: Floats = squared_norms

    def __len__(self) -> int:
        return len(self.squared_norms)

    def __getitem__(self, which: slice | Indices) -> "Points":
        if isinstance(which, slice) and which.indices(len(self)) == (0, len(self), 1):
            return self
        return Points(self.rows[which], self.squared_norms[which])

    @cached_property
    def _columns(self) -> Matrix:
        return self.rows.T.tocsr() if sparse.issparse(self.rows) else self.rows.T

    def products(self, other: "Points") -> Floats:
        """Return the dot products, len(self) x len(other)."""
        rows = in_form_of(other.rows, self.rows)
        return safe_sparse_dot(rows, other._columns, dense_output=True)

    def distances(self, other: "Points") -> Floats:
        squared = self.squared_distances(other)
        return np.sqrt(squared, out=squared)

    @cached_property
    def _columns_and_norms(self) -> Floats:
        return np.column_stack([self.rows, self.squared_norms, np.ones(len(self))]).T

    def squared_distances(self, other: "Points") -> Floats:
        """Return |x|^2 + |z|^2 - 2 x.z, or the sum of squares where that would lose its digits."""
        if sparse.issparse(other.rows):
            result = -2 * self.products(other) + other.squared_norms
            result += self.squared_norms[:, None]
        else:  # with two more columns, one product gives all three terms
            mine = np.column_stack([-2 * dense(self.rows), np.ones(len(self)), self.squared_norms])
            result = mine @ other._columns_and_norms
        close = np.flatnonzero(result < _CANCELLED * self.squared_norms[:, None])
        for block in row_blocks(len(close), _row_length(other.rows)):
            mine, theirs = np.divmod(close[block], len(other))
            gaps = in_form_of(other.rows, self.rows[mine]) - other.rows[theirs]
            result[mine, theirs] = row_norms(gaps, squared=True)
        return result


def centre_of(features: Matrix) -> Floats:
    """Return the mean of dense features; nothing for sparse ones, which a shift would fill in."""
    return np.empty(0) if sparse.issparse(features) else features.mean(axis=0)


def centred(features: Matrix, centre: Floats) -> Points:
    """Return the points around a centre from `centre_of`, so that an offset costs no digits."""
    return Points(dense(features) - centre if centre.size else sparse.csr_matrix(features))


def map_distances(
    function: Callable[[slice, Floats], Any], examples: Space, targets: Space, cells: int = 1 << 20
) -> Iterator[Any]:
    """Yield `function` of each block of examples and its distances to the targets."""
    blocks = row_blocks(len(examples), len(targets), cells, least=128)
    return threads.mapped(lambda rows: function(rows, examples[rows].distances(targets)), blocks)


def fill_distances(table: Floats, examples: Space, targets: Space) -> None:
    def fill(rows: slice) -> None:
        table[rows] = examples[rows].distances(targets)

    threads.for_each(fill, row_blocks(len(examples), len(targets), _CACHE_CELLS, least=256))


def fill_symmetric(
    matrix: Floats, points: Points, function: Callable[[Points, Points], Floats], mirror: bool
) -> None:
    """Fill the lower triangle with `function` of each pair of points, and with `mirror` both."""

    def fill(panel: slice) -> None:
        later = slice(panel.start, len(points))
        matrix[later, panel] = block = function(points[later], points[panel])
        if mirror:
            matrix[panel, later] = block.T

    threads.for_each(fill, row_blocks(len(points), 1, 256))


def nearest(examples: Space, targets: Space) -> tuple[Indices, Floats]:
    """Return each example's nearest target, the first on a tie, and how far it is."""
    choices = np.empty(len(examples), np.intp)
    reach = np.empty(len(examples))

    def search(rows: slice) -> None:
        distances = examples[rows].distances(targets)
        reach[rows] = distances.min(axis=1)
        choices[rows] = np.argmax(distances <= reach[rows, None] * (1 + TIE), axis=1)

    blocks = row_blocks(len(examples), max(len(targets), 64), _CACHE_CELLS, least=128)
    threads.for_each(search, blocks)
    return choices, reach


def _row_length(rows: Matrix) -> int:
    return 1 + rows.nnz // rows.shape[0] if sparse.issparse(rows) else rows.shape[1]
