"""Equal rows of a table, and whether they are copies or profiles that recur by nature."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from pandas.util import hash_array
from scipy import sparse

from insdif_cli.arrays import Bools, Indices, Matrix, row_blocks, used_columns
from insdif_cli.datasets.copies.sets import is_stock, numbered_by_first_row, sizes_of, without_stock

_TIMES_COMMONER = 3
_SHUFFLES = 3
LARGEST_SHARE = 0.1  # of the rows, for one set of copies


def equal_rows(values: Matrix) -> Indices:
    """Number each row by the first that is equal to it."""
    keys = np.zeros(values.shape[0], np.uint64)
    width = 1 + values.nnz // len(keys) if sparse.issparse(values) else values.shape[1]
    for rows in row_blocks(len(keys), width):
        cells = sparse.coo_matrix(values[rows])
        np.add.at(keys, rows.start + cells.row, _keys_of(cells.col, cells.data))
    return numbered_by_first_row(keys)


def copies_among(values: Matrix, equal: Indices) -> Indices:
    """Equal rows are copies if they are far commoner than once each column is shuffled."""
    return np.where(would_be_copies(values, equal), equal, np.arange(len(equal)))


def would_be_copies(values: Matrix, equal: Indices) -> Bools:
    """Whether a row equal to each one is a copy of it, and not a profile that recurs by nature."""
    sizes = sizes_of(equal)
    if sizes.max() == 1:
        return np.ones(len(equal), bool)
    keys, shuffled = _keys_as_they_are_and_shuffled(values)
    if _is_chance(equal, shuffled):
        return np.zeros(len(equal), bool)
    rising = np.sort(shuffled, axis=None)
    by_chance = (np.searchsorted(rising, keys, "right") - np.searchsorted(rising, keys)) / _SHUFFLES
    # An empty row, or one that fills much of the table, is a default that new rows will have too.
    is_default = (keys == 0) | (sizes > LARGEST_SHARE * len(equal))
    return ~(is_stock(equal) & (is_default | (sizes < _TIMES_COMMONER * by_chance)))


def recur_by_chance(values: Matrix, equal: Indices) -> bool:
    return _is_chance(equal, _keys_as_they_are_and_shuffled(values)[1])


def _keys_as_they_are_and_shuffled(values: Matrix) -> tuple[Any, Any]:
    """Return each row's key, and the keys after each of several shuffles of every column."""
    count = values.shape[0]
    rng = np.random.default_rng(0)
    keys = np.zeros(count, np.uint64)
    shuffled = np.zeros((_SHUFFLES, count), np.uint64)
    for rows, cell_keys in _variables(values):
        keys[rows] += cell_keys
        for row_keys in shuffled:
            row_keys[rng.choice(count, len(cell_keys), replace=False)] += cell_keys
    return keys, shuffled


def _is_chance(equal: Indices, shuffled: Any) -> bool:
    by_chance = np.mean([_counts(numbered_by_first_row(each)) for each in shuffled], axis=0)
    counts = _counts(equal)
    return not ((counts >= _TIMES_COMMONER * by_chance) & (counts > 0)).any()


def _counts(equal: Indices) -> Indices:
    """Count the rows that equal another. Default rows could hide copies, so also count without."""
    return np.count_nonzero([sizes_of(equal) > 1, sizes_of(without_stock(equal)) > 1], axis=1)


def _variables(values: Matrix) -> Iterator[tuple[Indices, Any]]:
    """Yield the rows and the keys of each variable's cells, less its zeros.

    Adjacent columns that are never filled in the same row count as one variable. They may be a
    category that came one-hot encoded, and shuffling them apart would make rows that cannot occur.
    """
    columns = used_columns(sparse.csr_matrix(values))[1].tocsc()
    keys = _keys_of(np.repeat(np.arange(columns.shape[1]), np.diff(columns.indptr)), columns.data)
    filled_by = np.full(values.shape[0], -1)  # the last variable with a value in each row
    first = 0  # the entry at which the present variable begins
    for start, end in pairwise(columns.indptr):
        rows = columns.indices[start:end]
        if (filled_by[rows] == first).any():
            yield columns.indices[first:start], keys[first:start]
            first = start
        filled_by[rows] = first
    yield columns.indices[first:], keys[first:]


def _keys_of(columns: Indices, cells: Any) -> Any:
    """A row's key is the sum of its cells' keys."""
    with_one_nan = np.where(np.isnan(cells), np.nan, cells)
    return hash_array(hash_array(with_one_nan) + columns.astype(np.uint64))
