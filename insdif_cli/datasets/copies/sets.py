"""Sets of rows, each given as a number for every row."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from insdif_cli.arrays import Bools, Indices, Labels

_STOCK_SHARE = 0.01
_STOCK_COUNT = 10


def sets_of_equal(keys: Iterable[Any]) -> Indices:
    """Number each row by the first with its key. A row with an empty key is a set of its own."""
    firsts: dict[Any, int] = {}
    numbers = [row if key == "" else firsts.setdefault(key, row) for row, key in enumerate(keys)]
    return np.array(numbers, np.intp)


def sizes_of(sets: Indices) -> Indices:
    """Return the size of each row's set."""
    return np.bincount(sets)[sets]


def label_counts_of(sets: Indices, labels: Labels) -> sparse.csr_matrix:
    """Return how many rows of each set have each label, with a row for each set's number."""
    members = sparse.csr_matrix((np.ones(len(sets)), (sets, np.arange(len(sets)))))
    return members @ labels


def is_stock(sets: Indices) -> Bools:
    """What recurs so often is a stock phrase or a default row, which new rows will have too."""
    return sizes_of(sets) > max(_STOCK_COUNT, _STOCK_SHARE * len(sets))


def without_stock(sets: Indices) -> Indices:
    """Make each stock row a set of its own. The sets must be numbered by one of their rows."""
    return np.where(is_stock(sets), np.arange(len(sets)), sets)


def linked(sets: Indices, first_rows: Indices, second_rows: Indices) -> Indices:
    """Join the sets of each pair of rows, and number every set by its first row."""
    size = sets.max() + 1
    pairs = sets[first_rows], sets[second_rows]
    links = sparse.coo_matrix((np.ones(len(first_rows)), pairs), (size, size))
    _, components = connected_components(links, directed=False)
    return numbered_by_first_row(components[sets])


def numbered_by_first_row(keys: Any) -> Indices:
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]
