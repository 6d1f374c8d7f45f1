"""Searches of a block of distances, each in a pass or two where NumPy would make several."""

import numpy as np

from insdif_cli.arrays import Floats, Indices
from insdif_cli.learners._core.compiled import compiled, inlined
from insdif_cli.learners._core.lanes import LANES, broadcast, least, load, minimum

# |x|^2 + |z|^2 - 2 x.z loses too many digits where it is this small beside |x|^2.
_CANCELLED = 1e-5
STRETCH = 4 * LANES


@inlined
def least_of(row: Floats, start: int, stop: int) -> float:
    """`start` is a multiple of LANES."""
    lanes, vector, whole = broadcast(row[start]), start // LANES, stop // LANES
    while vector + 4 <= whole:  # four at a time, as each minimum must wait for the last
        two = minimum(load(row, vector), load(row, vector + 1))
        more = minimum(load(row, vector + 2), load(row, vector + 3))
        lanes, vector = minimum(lanes, minimum(two, more)), vector + 4
    for rest in range(vector, whole):
        lanes = minimum(lanes, load(row, rest))
    found = least(lanes)
    for column in range(whole * LANES, stop):
        found = min(found, row[column])
    return found


@inlined
def first_at_most(row: Floats, ceiling: float) -> int:
    """Or else the last column."""
    column = 0
    while column + STRETCH < len(row) and least_of(row, column, column + STRETCH) > ceiling:
        column += STRETCH
    while column < len(row) - 1 and row[column] > ceiling:
        column += 1
    return column


@compiled
def from_products(block: Floats, mine: Floats, theirs: Floats, squared: bool) -> int:
    """Turn dot products into distances, given the squared norms. Those that would lose their
    digits are marked as -1, and counted."""
    count = 0
    for at in range(len(block)):
        row, own = block[at], mine[at]
        for column in range(len(row)):
            value = own + theirs[column] - 2 * row[column]
            is_lost = value < _CANCELLED * own
            row[column] = -1.0 if is_lost else value if squared else np.sqrt(value)
            count += is_lost
    return count


@compiled
def marked(block: Floats, count: int) -> Indices:
    """The flat positions of the `count` values below 0."""
    found, taken = np.empty(count + 1, np.intp), 0
    for at in range(len(block)):
        row = block[at]
        for start in range(0, len(row), 4 * STRETCH):
            stop = min(start + 4 * STRETCH, len(row))
            for column in range(start, stop if least_of(row, start, stop) < 0 else 0):
                found[taken] = at * len(row) + column
                taken += row[column] < 0
    return found[:count]


@compiled
def first_least(values: Floats, tie: float) -> tuple[Indices, Floats]:
    """In each row, the first column within a relative `tie` of the least value, and that value."""
    columns, found = np.empty(len(values), np.intp), np.empty(len(values))
    for at in range(len(values)):
        found[at] = least_of(values[at], 0, values.shape[1])
        columns[at] = first_at_most(values[at], found[at] * (1 + tie))
    return columns, found
