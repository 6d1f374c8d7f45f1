"""Searches of a block of distances, each in a pass or two where NumPy would make several."""

import numpy as np

from insdif_cli.arrays import Floats, Indices
from insdif_cli.learners._core.compiled import compiled, inlined
from insdif_cli.learners._core.lanes import LANES, broadcast, least, load, minimum

# |x|^2 + |z|^2 - 2 x.z loses too many digits where it is this small beside |x|^2.
_CANCELLED = 1e-5
_STRETCH = 4 * LANES


@inlined
def _least_of(row: Floats, start: int, stop: int) -> float:
    """`start` is a multiple of LANES."""
    lanes, whole = broadcast(np.inf), stop // LANES
    for vector in range(start // LANES, whole):
        lanes = minimum(lanes, load(row, vector))
    found = least(lanes)
    for column in range(whole * LANES, stop):
        found = min(found, row[column])
    return found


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
        for start in range(0, len(row), 4 * _STRETCH):
            stop = min(start + 4 * _STRETCH, len(row))
            for column in range(start, stop if _least_of(row, start, stop) < 0 else 0):
                found[taken] = at * len(row) + column
                taken += row[column] < 0
    return found[:count]


@compiled
def first_least(values: Floats, tie: float) -> tuple[Indices, Floats]:
    """In each row, the first column within a relative `tie` of the least value, and that value."""
    columns, found = np.empty(len(values), np.intp), np.empty(len(values))
    for at in range(len(values)):
        row, column = values[at], np.intp(0)
        found[at] = _least_of(row, column, len(row))
        ceiling = found[at] * (1 + tie)
        while column + _STRETCH < len(row) and _least_of(row, column, column + _STRETCH) > ceiling:
            column += _STRETCH
        while column < len(row) - 1 and row[column] > ceiling:
            column += 1
        columns[at] = column
    return columns, found


@compiled
def least_columns(values: Floats, count: int, tie: float) -> Indices:
    """Each row's `count` least finite values, as rising columns and then -1. Of values within a
    relative `tie` of the last that fits, the first are taken."""
    width, chosen = values.shape[1], np.empty((len(values), count), np.intp)
    lowest, met = np.empty(count), np.empty(width, np.intp)
    for at in range(len(values)):
        row, n_met, n_inside, taken = values[at], 0, 0, 0
        for place in range(count):
            lowest[place], chosen[at, place] = np.inf, -1
        for start in range(0, width, _STRETCH):
            stop, ceiling = min(start + _STRETCH, width), lowest[-1] * (1 + tie)
            for column in range(start, stop if _least_of(row, start, stop) <= ceiling else 0):
                if row[column] <= ceiling and row[column] < np.inf:
                    met[n_met], n_met = column, n_met + 1
                    _insert(lowest, row[column])
                    ceiling = lowest[-1] * (1 + tie)
        floor, ceiling = lowest[-1] * (1 - tie), lowest[-1] * (1 + tie)
        for value in lowest:
            n_inside += value < floor
        room = count - n_inside
        for column in met[:n_met]:
            if row[column] < floor or (room > 0 and row[column] <= ceiling):
                room -= row[column] >= floor
                chosen[at, taken], taken = column, taken + 1
    return chosen


@inlined
def _insert(rising: Floats, value: float) -> None:
    """The greatest drops out."""
    for place in range(len(rising)):
        rising[place], value = min(rising[place], value), max(rising[place], value)
