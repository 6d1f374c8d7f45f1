"""Exact nearest neighbours. Rough distances make a short list, and exact ones choose from it."""

from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Indices, dense, row_blocks
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.compiled import compiled, inlined
from insdif_cli.learners._core.lanes import (
    LANES,
    broadcast,
    load,
    minimum,
    multiply_add,
    store,
    total,
)
from insdif_cli.learners._geometry.distances import TIE, Points
from insdif_cli.learners._geometry.scans import STRETCH, least_of


def neighbours(
    points: Points, targets: Points, count: int, own: Indices | None = None
) -> sparse.csr_matrix:
    """A 0/1 matrix, points x targets, of each point's `count` nearest. The first wins a tie.

    `own[i]` is the target that is point i itself, or -1. It is never chosen. A row has fewer than
    `count` where there are too few targets.
    """
    count, is_dense = min(count, len(targets)), not sparse.issparse(targets.rows)
    # A power of two keeps the values within single precision.
    largest = max(points.squared_norms.max(), targets.squared_norms.max())
    scale = 2.0 ** -np.frexp(np.sqrt(largest))[1]
    theirs = _widened(targets, scale, is_left=False) if is_dense else None
    in_rows: Any = np.ascontiguousarray(targets.rows) if is_dense else None
    error = 6e-8 * (targets.rows.shape[1] + 8) if is_dense else TIE

    def search(block: slice) -> Indices:
        mine = points[block]
        if theirs is None:
            rough, slack = mine.squared_distances(targets), np.zeros(len(mine))
        else:
            # It is off by error (|x| + |z|)^2 at most, and |z| is at most |x| + the distance.
            rough = _widened(mine, scale, is_left=True) @ theirs.T
            slack = 8 * error * scale * (scale * mine.squared_norms) + 1e-30
        if own is not None:
            at = np.flatnonzero(own[block] >= 0)
            rough[at, own[block][at]] = np.inf
        rows, columns = np.divmod(_short_list(rough, count, slack, 5 * error), len(targets))
        exact = (
            _squared_gaps(np.ascontiguousarray(dense(mine.rows)), rows, in_rows, columns)
            if is_dense
            else rough[rows, columns]
        )
        chosen = _least(exact, rows.searchsorted(np.arange(len(mine) + 1)), count)
        return np.stack([rows[chosen] + block.start, columns[chosen]])

    blocks = row_blocks(len(points), len(targets), min(256 * len(targets), 1 << 22), least=64)
    pairs = np.hstack(list(threads.mapped(search, blocks)))
    return sparse.csr_matrix((np.ones(pairs.shape[1]), pairs), (len(points), len(targets)))


def _widened(points: Points, scale: float, is_left: bool) -> Any:
    """With two more columns, so that the product of a left and a right is squared distances."""
    result = np.ones((len(points), points.rows.shape[1] + 2), np.float32)
    np.multiply(dense(points.rows), scale if is_left else -2 * scale, out=result[:, :-2])
    result[:, -1 if is_left else -2] = scale * (scale * points.squared_norms)
    return result


@inlined
def _greatest_of_least(values: Floats, rising: Floats) -> float:
    """Fills `rising` with the least values."""
    rising[:] = np.inf
    for each in values:
        value = np.float64(each)
        for place in range(len(rising) if value < rising[-1] else 0):
            rising[place], value = min(rising[place], value), max(rising[place], value)
    return rising[-1]


@compiled
def _short_list(rough: Floats, count: int, slack: Floats, margin: float) -> Indices:
    """The flat positions of the finite values that may be among their row's `count` least."""
    width, found, taken = rough.shape[1], np.empty(rough.size + 1, np.intp), 0
    minima, rising = np.empty((count // 2 + 1) * LANES, rough.dtype), np.empty(count)
    for at in range(len(rough)):
        # The minima of a few groups of columns give a cheap ceiling that few values lie under.
        row, vectors = rough[at], len(minima) // LANES
        minima[:] = np.inf
        for group in range(vectors):
            lanes = load(minima, group)
            for vector in range(group, width // LANES, vectors):
                lanes = minimum(lanes, load(row, vector))
            store(minima, group, lanes)
        edge = _greatest_of_least(minima, rising)
        ceiling = min((edge + slack[at]) * (1 + margin) + slack[at], np.finfo(np.float64).max)
        for start in range(0, width, STRETCH):
            stop = min(start + STRETCH, width)
            for column in range(start, stop if least_of(row, start, stop) <= ceiling else 0):
                found[taken] = at * width + column
                taken += row[column] <= ceiling
    return found[:taken]


@compiled
def _squared_gaps(mine: Floats, rows: Indices, theirs: Floats, columns: Indices) -> Floats:
    result, whole = np.empty(len(rows)), mine.shape[1] // LANES
    for pair in range(len(rows)):
        first, second, sums = mine[rows[pair]], theirs[columns[pair]], broadcast(0.0)
        for vector in range(whole):
            gap = load(first, vector) - load(second, vector)
            sums = multiply_add(gap, gap, sums)
        result[pair] = total(sums)
        for feature in range(whole * LANES, len(first)):
            result[pair] += (first[feature] - second[feature]) ** 2
    return result


@compiled
def _least(values: Floats, ends: Indices, count: int) -> Bools:
    """The `count` least of each run. Of those that tie with the last that fits, the first."""
    chosen, rising = np.empty(len(values), np.bool_), np.empty(count)
    for run in range(len(ends) - 1):
        edge, room = _greatest_of_least(values[ends[run] : ends[run + 1]], rising), count
        floor, ceiling = edge * (1 - 2 * TIE), edge * (1 + 2 * TIE)
        for place in range(count):
            room -= int(rising[place] < floor)
        for at in range(ends[run], ends[run + 1]):
            is_tied = floor <= values[at] <= ceiling and room > 0
            chosen[at], room = values[at] < floor or is_tied, room - int(is_tied)
    return chosen
