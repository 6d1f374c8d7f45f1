"""Euclidean distances and nearest neighbours by matrix products, a block of rows at a time."""

from collections.abc import Iterator
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from insdif_cli.arrays import Floats, Indices, Matrix, dense, in_form_of, row_blocks
from insdif_cli.errors import InputError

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
        return Points(self.rows[which], self.squared_norms[which])

    @cached_property
    def _columns(self) -> Matrix:
        return self.rows.T.tocsr() if sparse.issparse(self.rows) else self.rows.T

    @cached_property
    def _widened(self) -> Floats:
        return np.column_stack([-2 * self.rows, np.ones(len(self)), self.squared_norms])

    def products(self, other: "Points", factor: float = 1.0) -> Floats:
        """`factor` times the dot products, len(self) x len(other)."""
        rows = in_form_of(other.rows, self.rows) * factor
        if sparse.issparse(rows):
            return safe_sparse_dot(rows, other._columns, dense_output=True)
        return rows @ other._columns

    def squared_distances(self, other: "Points") -> Floats:
        if sparse.issparse(other.rows):
            squared = self.products(other, factor=-2.0)
            squared += other.squared_norms
            squared += self.squared_norms[:, None]
        else:
            # Two more columns let the product add the norms, which saves two passes over it.
            left = np.column_stack([dense(self.rows), self.squared_norms, np.ones(len(self))])
            squared = left @ other._widened.T
        close = np.flatnonzero(squared < _CANCELLED * self.squared_norms[:, None])
        for block in row_blocks(len(close), _row_length(other.rows)):
            mine, theirs = np.divmod(close[block], len(other))
            gaps = in_form_of(other.rows, self.rows[mine]) - other.rows[theirs]
            squared[mine, theirs] = row_norms(gaps, squared=True)
        return squared

    def distances(self, other: "Points") -> Floats:
        squared = self.squared_distances(other)
        return np.sqrt(squared, out=squared)


def centre_of(features: Matrix) -> Floats:
    """The mean of dense features; nothing for sparse ones, which a shift would fill in."""
    return np.empty(0) if sparse.issparse(features) else features.mean(axis=0)


def centred(features: Matrix, centre: Floats) -> Points:
    """Points around a centre from `centre_of`, so that a large offset costs no digits."""
    return Points(dense(features) - centre if centre.size else sparse.csr_matrix(features))


def distance_blocks(
    examples: Space, targets: Space, cells: int = 1 << 20
) -> Iterator[tuple[slice, Floats]]:
    for block in row_blocks(len(examples), len(targets), cells):
        yield block, examples[block].distances(targets)


def nearest(examples: Space, which: Indices, targets: Space) -> tuple[Indices, Floats]:
    """For each of `examples[which]`, the nearest target (the first on a tie) and its distance."""
    choices, reach = np.empty(len(which), np.intp), np.empty(len(which))
    for block in row_blocks(len(which), max(len(targets), 128), _CACHE_CELLS, least=128):
        distances = examples[which[block]].distances(targets)
        reach[block] = distances.min(axis=1)
        choices[block] = np.argmax(distances <= reach[block, None] * (1 + TIE), axis=1)
    return choices, reach


def neighbours(
    points: Points, targets: Points, count: int, own: Indices | None = None
) -> sparse.csr_matrix:
    """A 0/1 matrix, points x targets, of each point's `count` nearest. The first wins a tie.

    `own[i]` is the target that is point i itself, or -1. It is never chosen. A row has fewer than
    `count` where there are too few targets.
    """
    count = min(count, len(targets))
    found = []
    for block in row_blocks(len(points), len(targets), _CACHE_CELLS, least=64):
        squared = points[block].squared_distances(targets)
        if own is not None:
            rows = np.flatnonzero(own[block] >= 0)
            squared[rows, own[block][rows]] = np.inf
        row, column = _nearest_entries(squared, count)
        found.append(np.stack([row + block.start, column]))
    pairs = np.hstack(found)
    return sparse.csr_matrix((np.ones(pairs.shape[1]), pairs), shape=(len(points), len(targets)))


def _nearest_entries(squared: Floats, count: int) -> tuple[Indices, Indices]:
    """The positions of each row's `count` least finite values."""
    # The minima of a few groups of columns give a cheap ceiling that few values lie under.
    groups = min(8 * count, squared.shape[1])
    grouped = squared[:, : squared.shape[1] // groups * groups].reshape(len(squared), -1, groups)
    ceiling = np.partition(grouped.min(axis=1), count - 1, axis=1)[:, count - 1, None]
    row, column = np.divmod(np.flatnonzero(squared <= ceiling * (1 + 2 * TIE)), squared.shape[1])
    # Gather those into a narrow matrix, still in the order of their columns.
    place = np.arange(len(row)) - np.searchsorted(row, np.arange(len(squared)))[row]
    narrow = np.full((len(squared), place.max() + 1), np.inf)
    narrow[row, place] = squared[row, column]
    edge = np.partition(narrow, count - 1, axis=1)[:, count - 1, None]
    inside = narrow < edge * (1 - 2 * TIE)
    on_edge = ~inside & (narrow <= edge * (1 + 2 * TIE)) & (narrow < np.inf)
    chosen = inside | (on_edge & (on_edge.cumsum(axis=1) <= count - inside.sum(axis=1)[:, None]))
    return row[chosen[row, place]], column[chosen[row, place]]


def _row_length(rows: Matrix) -> int:
    return 1 + rows.nnz // rows.shape[0] if sparse.issparse(rows) else rows.shape[1]
