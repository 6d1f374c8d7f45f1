"""The inner loops of the stump search.

p and m are a label's weights on its positives and its negatives, and z / 2 sums sqrt(p m) over the
labels and both sides of a test. One side is the start of a tail and the other is the total minus
that, so zeros are never visited.

A test must pass two cheap lower bounds before its z is computed: one for its whole run of
thresholds, and one of its own. Both use the weights rounded down to 32-bit integers, since the
scan is bound by how many of them the nearest cache holds.
"""

import numpy as np
from numpy.typing import NDArray

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.learners._boosting.weights import Coarse, Rows, sums_over
from insdif_cli.learners._core.compiled import compiled, inlined
from insdif_cli.learners._core.lanes import (
    LANES,
    Lanes,
    as_single,
    broadcast,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    total,
)

RUN = 16  # thresholds that one bound covers
_TIE = 1e-12  # values this close are equal, and the earliest test wins


@compiled
def least_z(
    members: Rows,
    rows: Rows,
    cuts: Bools,
    starts: Indices,
    weights: Floats,
    coarse: Coarse,
    units: Floats,
    to_beat: float,
    sums: Coarse,
    bounds: Floats,
) -> tuple[float, int, int]:
    """The least z(left) + z(right) + weight(outside) below `to_beat`, with its tail and entry. The
    tail is -1 if there is none.

    `sums` and `bounds` are work space: (p, m) before each run, and each run's bound.
    """
    chunks, n_tails = len(weights), len(starts) - 1
    totals, coarse_totals = sums_over(weights, members), sums_over(coarse, members)
    outside = 1 - totals.sum() if len(members) < weights.shape[1] else 0.0
    best, best_tail, best_entry = (to_beat - outside) / 2, -1, -1
    safe = 1 - 1e-7 * (chunks + 12)  # takes off the most that single precision can add
    rough, passed = np.empty((RUN, LANES), np.float32), np.empty_like(totals)
    last = 0
    while last < n_tails and best > 0:
        # As many tails as there is room for, a chunk of labels at a time, which keeps it in cache.
        first, runs = last, 0
        while last < n_tails and runs + _runs(starts[last], starts[last + 1]) <= len(bounds):
            runs, last = runs + _runs(starts[last], starts[last + 1]), last + 1
        for chunk in range(chunks):
            own = starts[first : last + 1]
            _bound_runs(rows, own, coarse, coarse_totals, units, chunk, sums, bounds)

        run = -1
        for tail in range(first, last):
            reached, end = starts[tail], starts[tail + 1]
            for begin in range(starts[tail], end, RUN):
                run, stop = run + 1, min(begin + RUN, end)
                if total(load(bounds, run)) * safe > best + _TIE:
                    continue
                _rough_z(rows, begin, stop, coarse, coarse_totals, units, sums, run, rough)
                for entry in range(begin, stop):
                    if total(load(rough, entry - begin)) * safe > best + _TIE or not cuts[entry]:
                        continue
                    is_first = reached == starts[tail]
                    z = _exact_z(rows, reached, entry + 1, weights, totals, passed, is_first)
                    reached = entry + 1
                    # Along a positive tail thresholds fall, so there the later one wins a tie.
                    wins_tie = tail == best_tail and tail % 2 == 1
                    if z < best - _TIE or (wins_tie and z <= best + _TIE):
                        best, best_tail, best_entry = min(z, best), tail, entry
    return 2 * best + outside, best_tail, best_entry


@inlined
def _runs(begin: int, end: int) -> int:
    return (end - begin + RUN - 1) // RUN


@inlined
def _root(sums: Lanes) -> Lanes:
    return sqrt(as_single(sums))


@inlined
def _bound_runs(
    rows: Rows,
    starts: Indices,
    coarse: Coarse,
    totals: Coarse,
    units: Floats,
    chunk: int,
    sums: Coarse,
    bounds: Floats,
) -> None:
    """z is concave in (p, m), so over a run no label's term falls below its four corners."""
    zero, unit, own = broadcast(np.int32(0)), load(units, chunk), coarse[chunk]
    all_p, all_m = load(totals, chunk), load(totals, len(coarse) + chunk)
    root_p, root_m, run, place = _root(all_p), _root(all_m), 0, 2 * chunk * len(bounds)
    for tail in range(len(starts) - 1):
        p = net = zero
        p0, m0, rest_p0, rest_m0 = as_single(zero), as_single(zero), root_p, root_m
        end = starts[tail + 1]
        for begin in range(starts[tail], end, RUN):
            store(sums, place + 2 * run, p)
            store(sums, place + 2 * run + 1, p - net)
            if begin + RUN <= end:  # a fixed length, which the compiler unrolls
                for step in range(RUN):
                    weight = load(own, rows[np.uintp(begin + step)])
                    p, net = p + maximum(weight, zero), net + weight
            else:
                for entry in range(begin, end):
                    weight = load(own, rows[np.uintp(entry)])
                    p, net = p + maximum(weight, zero), net + weight
            p1, m1 = _root(p), _root(p - net)
            rest_p1, rest_m1 = _root(all_p - p), _root(all_m - p + net)
            bound = unit * minimum(
                minimum(p0 * m0 + rest_p0 * rest_m0, p0 * m1 + rest_p0 * rest_m1),
                minimum(p1 * m0 + rest_p1 * rest_m0, p1 * m1 + rest_p1 * rest_m1),
            )
            store(bounds, run, bound + load(bounds, run) if chunk else bound)
            p0, m0, rest_p0, rest_m0, run = p1, m1, rest_p1, rest_m1, run + 1


@inlined
def _rough_z(
    rows: Rows,
    begin: int,
    stop: int,
    coarse: Coarse,
    totals: Coarse,
    units: Floats,
    sums: Coarse,
    run: int,
    terms: NDArray[np.float32],
) -> None:
    """Store the terms of z / 2 for each threshold of a run."""
    chunks, zero = len(coarse), broadcast(np.int32(0))
    for chunk in range(chunks):
        all_p, all_m, unit = load(totals, chunk), load(totals, chunks + chunk), load(units, chunk)
        place = 2 * (chunk * sums.shape[1] + run)
        p, m = load(sums, place), load(sums, place + 1)
        for step in range(stop - begin):
            weight = load(coarse, chunk * coarse.shape[1] + rows[np.uintp(begin + step)])
            p, m = p + maximum(weight, zero), m - minimum(weight, zero)
            rest = as_single(all_p - p) * as_single(all_m - m)
            term = unit * (sqrt(as_single(p) * as_single(m)) + sqrt(rest))
            store(terms, step, term + load(terms, step) if chunk else term)


@inlined
def _exact_z(
    rows: Rows, begin: int, stop: int, weights: Floats, totals: Floats, passed: Floats, anew: bool
) -> float:
    """z / 2 for the threshold before entry `stop`. `passed` moves on to it from entry `begin`."""
    chunks = len(weights)
    terms = zero = broadcast(0.0)
    for chunk in range(chunks):
        p, m = (zero, zero) if anew else (load(passed, chunk), load(passed, chunks + chunk))
        for entry in range(begin, stop):
            weight = load(weights, chunk * weights.shape[1] + rows[np.uintp(entry)])
            p, m = p + maximum(weight, zero), m - minimum(weight, zero)
        store(passed, chunk, p)
        store(passed, chunks + chunk, m)
        rest_p, rest_m = load(totals, chunk) - p, load(totals, chunks + chunk) - m
        terms = terms + sqrt(p * m) + sqrt(rest_p * rest_m)
    return total(terms)
