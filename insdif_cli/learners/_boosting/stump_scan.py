"""The inner loops of the stump search.

p and m are a label's weights on its positives and its negatives, and z / 2 sums sqrt(p m) over the
labels and both sides of a test. One side is the start of a tail and the other is the total minus
that, so zeros are never visited. A test must pass two cheap lower bounds before its z is computed:
one for its whole run of thresholds, and its own z in single precision.
"""

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.learners._boosting.tails import Rows
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.lanes import (
    LANES,
    Lanes,
    broadcast,
    load,
    maximum,
    minimum,
    rough_sqrt,
    sqrt,
    store,
    total,
)

RUN = 16  # thresholds that one bound covers
_TIE = 1e-12  # values this close are equal, and the earliest test wins
_SAFE = 1 - 3e-7  # takes off the most that two rough square roots can add


@compiled
def least_z(
    rows: Rows,
    cuts: Bools,
    starts: Indices,
    weights: Floats,
    totals: Floats,
    best: float,
    sums: Floats,
    bounds: Floats,
) -> tuple[float, int, int]:
    """The least z / 2 below `best`, with its tail and entry; the tail is -1 if there is none.

    `sums` and `bounds` are work space: (p, m) before each run of a tail, and each run's bound.
    """
    chunks, n_examples, _ = weights.shape
    stride, rough = 2 * sums.shape[1], np.empty((RUN, LANES))
    best_tail, best_entry = -1, -1
    for tail in range(len(starts) - 1):
        begin, end = starts[tail], starts[tail + 1]
        runs = (end - begin + RUN - 1) // RUN
        for chunk in range(chunks if runs else 0):
            _sum_runs(rows, begin, end, weights, chunk * n_examples, sums, chunk * stride)
            all_p, all_m = load(totals, chunk), load(totals, chunks + chunk)
            _bound_runs(sums, chunk * stride, runs, all_p, all_m, bounds, chunk > 0)

        for run in range(runs):
            if total(load(bounds, run)) * _SAFE > best + _TIE:
                continue
            first = begin + run * RUN
            stop = min(first + RUN, end)
            _rough_z(rows, first, stop, weights, totals, sums, run, rough)
            for entry in range(first, stop):
                if total(load(rough, entry - first)) * _SAFE > best + _TIE or not cuts[entry]:
                    continue
                z = _exact_z(rows, first, entry + 1, weights, totals, sums, run)
                # Along a positive tail thresholds fall, so there the later one wins a tie.
                wins_tie = tail == best_tail and tail % 2 == 1
                if z < best - _TIE or (wins_tie and z <= best + _TIE):
                    best, best_tail, best_entry = min(z, best), tail, entry
    return best, best_tail, best_entry


@compiled
def _sum_runs(
    rows: Rows, begin: int, end: int, weights: Floats, offset: int, sums: Floats, place: int
) -> None:
    """From `place` on, store (p, m) at the start of a tail and after each of its runs."""
    p = m = zero = broadcast(0.0)
    store(sums, place, p)
    store(sums, place + 1, m)
    for first in range(begin, end, RUN):
        gained = net = zero
        if first + RUN <= end:  # a fixed length, which the compiler unrolls
            for step in range(RUN):
                weight = load(weights, offset + rows[np.uintp(first + step)])
                gained, net = gained + maximum(weight, zero), net + weight
        else:
            for entry in range(first, end):
                weight = load(weights, offset + rows[np.uintp(entry)])
                gained, net = gained + maximum(weight, zero), net + weight
        p, m, place = p + gained, m + (gained - net), place + 2
        store(sums, place, p)
        store(sums, place + 1, m)


@compiled
def _bound_runs(
    sums: Floats, place: int, runs: int, all_p: Lanes, all_m: Lanes, bounds: Floats, add: bool
) -> None:
    """z is concave in (p, m), so over a run no label's term falls below its four corners."""
    p0 = m0 = zero = broadcast(0.0)
    rest_p0, rest_m0 = rough_sqrt(all_p), rough_sqrt(all_m)
    for run in range(runs):
        p, m = load(sums, place + 2 * run + 2), load(sums, place + 2 * run + 3)
        p1, m1 = rough_sqrt(p), rough_sqrt(m)
        rest_p1, rest_m1 = rough_sqrt(all_p - p), rough_sqrt(all_m - m)
        bound = minimum(
            minimum(p0 * m0 + rest_p0 * rest_m0, p0 * m1 + rest_p0 * rest_m1),
            minimum(p1 * m0 + rest_p1 * rest_m0, p1 * m1 + rest_p1 * rest_m1),
        )
        store(bounds, run, bound + (load(bounds, run) if add else zero))
        p0, m0, rest_p0, rest_m0 = p1, m1, rest_p1, rest_m1


@compiled
def _rough_z(
    rows: Rows,
    first: int,
    stop: int,
    weights: Floats,
    totals: Floats,
    sums: Floats,
    run: int,
    terms: Floats,
) -> None:
    """Store the terms of z / 2 for each threshold of a run."""
    chunks, zero = len(weights), broadcast(0.0)
    for chunk in range(chunks):
        all_p, all_m = load(totals, chunk), load(totals, chunks + chunk)
        place = 2 * (chunk * sums.shape[1] + run)
        p, m = load(sums, place), load(sums, place + 1)
        for step in range(stop - first):
            weight = load(weights, chunk * weights.shape[1] + rows[np.uintp(first + step)])
            p, m = p + maximum(weight, zero), m - minimum(weight, zero)
            term = rough_sqrt(p * m) + rough_sqrt((all_p - p) * (all_m - m))
            store(terms, step, term + load(terms, step) if chunk else term)


@compiled
def _exact_z(
    rows: Rows, first: int, stop: int, weights: Floats, totals: Floats, sums: Floats, run: int
) -> float:
    """z / 2 for the threshold before entry `stop` of a run."""
    terms = zero = broadcast(0.0)
    for chunk in range(len(weights)):
        place = 2 * (chunk * sums.shape[1] + run)
        p, m = load(sums, place), load(sums, place + 1)
        for entry in range(first, stop):
            weight = load(weights, chunk * weights.shape[1] + rows[entry])
            p, m = p + maximum(weight, zero), m - minimum(weight, zero)
        rest_p, rest_m = load(totals, chunk) - p, load(totals, len(weights) + chunk) - m
        terms = terms + sqrt(p * m) + sqrt(rest_p * rest_m)
    return total(terms)
