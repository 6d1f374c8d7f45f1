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
    multiply_add,
    sqrt,
    store,
    total,
)

RUN = 16  # the fewest thresholds that one bound covers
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

    `sums` and `bounds` are work space, for each chunk of labels and each run: (p, m) before the
    run, and its bound over that chunk and the later ones.
    """
    chunks, n_tails = len(weights), len(starts) - 1
    totals, coarse_totals = sums_over(weights, members), sums_over(coarse, members)
    outside = 1 - totals.sum() if len(members) < weights.shape[1] else 0.0
    best, best_tail, best_entry = (to_beat - outside) / 2, -1, -1
    safe = 1 - 1e-7 * (chunks + 12)  # takes off the most that single precision can add
    rough, passed = np.empty((4 * RUN, LANES), np.float32), np.empty_like(totals)
    last, room = 0, bounds.shape[1]
    while last < n_tails and best > 0:
        # As many tails as there is room for, a chunk of labels at a time, which keeps it in cache.
        first = last
        while last < n_tails and (starts[last + 1] - starts[first]) // RUN + last - first < room:
            last += 1
        for chunk in range(chunks - 1, -1, -1):
            own = starts[first : last + 1]
            _bound_runs(rows, own, coarse, coarse_totals, units, chunk, sums, bounds)

        run = -1
        for tail in range(first, last):
            reached = stop = starts[tail]
            end, length = starts[tail + 1], _run_length(starts[tail + 1] - starts[tail])
            while stop < end:
                run, begin, stop = run + 1, stop, min(stop + length, end)
                ceiling = (best + _TIE) / safe
                if total(load(bounds, run)) > ceiling or not _rough_z(
                    rows[begin:stop],
                    coarse,
                    coarse_totals,
                    units,
                    sums,
                    bounds,
                    run,
                    ceiling,
                    rough,
                ):
                    continue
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
def _run_length(tail_length: int) -> int:
    """The more examples lie on each side of a run, the less its length loosens its bound."""
    return RUN if tail_length < 3000 else 2 * RUN if tail_length < 9000 else 4 * RUN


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
    """With p = P sin(a)^2 and m = M sin(b)^2, a label's term is sqrt(P M) cos(a - b). So over a run
    it is least where one of them has had all its rise, and the other none."""
    zero, unit, own = broadcast(np.int32(0)), load(units, chunk), coarse[chunk]
    all_p, all_m = load(totals, chunk), load(totals, len(coarse) + chunk)
    root_p, root_m, run, room = _root(all_p), _root(all_m), 0, bounds.shape[1]
    for tail in range(len(starts) - 1):
        p = net = zero
        p0, m0, rest_p0, rest_m0 = as_single(zero), as_single(zero), root_p, root_m
        entry, end = starts[tail], starts[tail + 1]
        length = _run_length(end - entry)
        while entry < end:
            place, stop = chunk * room + run, min(entry + length, end)
            store(sums, 2 * place, p)
            store(sums, 2 * place + 1, p - net)
            while entry + RUN <= stop:  # a fixed length, which the compiler unrolls
                for step in range(RUN):
                    weight = load(own, rows[np.uintp(entry + step)])
                    p, net = p + maximum(weight, zero), net + weight
                entry += RUN
            while entry < stop:
                weight = load(own, rows[np.uintp(entry)])
                p, net, entry = p + maximum(weight, zero), net + weight, entry + 1
            p1, m1 = _root(p), _root(p - net)
            rest_p1, rest_m1 = _root(all_p - p), _root(all_m - p + net)
            bound = minimum(
                multiply_add(p0, m1, rest_p0 * rest_m1), multiply_add(p1, m0, rest_p1 * rest_m0)
            )
            store(bounds, place, multiply_add(unit, bound, load(bounds, place + room)))
            p0, m0, rest_p0, rest_m0, run = p1, m1, rest_p1, rest_m1, run + 1


@inlined
def _rough_z(
    rows: Rows,
    coarse: Coarse,
    totals: Coarse,
    units: Floats,
    sums: Coarse,
    bounds: Floats,
    run: int,
    ceiling: float,
    terms: NDArray[np.float32],
) -> bool:
    """Store the terms of z / 2 for each threshold of a run. False as soon as the chunks so far and
    the bound on the others put them all above `ceiling`."""
    chunks, zero, room = len(coarse), broadcast(np.int32(0)), bounds.shape[1]
    for chunk in range(chunks):
        all_p, all_m, unit = load(totals, chunk), load(totals, chunks + chunk), load(units, chunk)
        place, own, lowest = chunk * room + run, coarse[chunk], broadcast(np.float32(np.inf))
        p, m = load(sums, 2 * place), load(sums, 2 * place + 1)
        for step, row in enumerate(rows):
            weight = load(own, row)
            p, m = p + maximum(weight, zero), m - minimum(weight, zero)
            rest = as_single(all_p - p) * as_single(all_m - m)
            term = unit * (sqrt(as_single(p) * as_single(m)) + sqrt(rest))
            term = term + load(terms, step) if chunk else term
            store(terms, step, term)
            lowest = minimum(lowest, term)
        if total(lowest + load(bounds, place + room)) > ceiling:
            return False
    return True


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
