"""The inner loops of the stump search.

p and m are a label's weights on its positives and its negatives, and z / 2 sums sqrt(p m) over the
labels and both sides of a test. One side is the start of a tail and the other is the total minus
that, so zeros are never visited.

A test must pass two cheap lower bounds before its z is computed: one for its whole run of
thresholds, and one of its own. Both use the weights rounded down to 32-bit integers, which take
half the room of the exact ones in cache and in a register.
"""

import numpy as np
from numpy.typing import NDArray

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.learners._boosting.weights import Coarse, Rows, Units, sums_over
from insdif_cli.learners._core.compiled import compiled, inlined
from insdif_cli.learners._core.lanes import (
    LANES,
    Lanes,
    as_single,
    broadcast,
    load,
    load_at,
    maximum,
    minimum,
    multiply_add,
    sqrt,
    store,
    total,
)

_RUN_BITS = 3
RUN = 1 << _RUN_BITS  # the fewest thresholds that one bound covers
Doublings = tuple[int, int, int]  # the lengths of a tail at which its runs double
_TIE = 1e-12  # values this close are equal, and the earliest test wins


@compiled
def least_z(
    members: Rows,
    offsets: Rows,
    can_split: Bools,
    starts: Indices,
    weights: Floats,
    coarse: Coarse,
    units: Units,
    all_totals: Floats,
    to_beat: float,
    doublings: Doublings,
    sums: Coarse,
    bounds: Floats,
) -> tuple[float, int, int]:
    """Return the least z(left) + z(right) + weight(outside) below `to_beat`.

    Its tail and its entry come with it. The tail is -1 if there is none.

    `sums` and `bounds` are work space, for each chunk of labels and each run: (p, m) before the
    run, and its bound over that chunk and the later ones.
    """
    chunks = len(weights)
    n_tails = len(starts) - 1
    totals = all_totals
    coarse_totals = sums_over(coarse, members)
    outside = 0.0
    if len(members) < weights.shape[1]:
        totals = sums_over(weights, members)
        outside = 1 - totals.sum()
    best = (to_beat - outside) / 2
    best_tail = -1
    best_entry = -1
    # Single precision can add up to this share to a bound.
    margin = 1 + 1e-7 * (chunks + 14)
    room = bounds.shape[1]
    rough = np.empty((RUN << len(doublings), LANES), np.float32)
    passed = np.empty_like(totals)
    last = 0
    ceiling = np.float32((best + _TIE) * margin)
    while last < n_tails and best > 0:
        # As many tails as there is room for, a chunk of labels at a time, which keeps it in cache.
        first = last
        runs = 0
        while last < n_tails:
            runs += _runs(starts[last + 1] - starts[last], doublings)
            if runs > room:
                break
            last += 1
        for chunk in range(chunks - 1, -1, -1):
            chunk_starts = starts[first : last + 1]
            _bound_runs(
                offsets, chunk_starts, doublings, coarse, coarse_totals, units, chunk, sums, bounds
            )

        runs = 0
        for tail in range(first, last):
            start = reached = starts[tail]
            length = starts[tail + 1] - start
            first_run = runs
            run = runs - 1
            runs = runs + _runs(length, doublings)
            bits = _run_bits(length, doublings)
            while True:
                run = _next_run(bounds, run + 1, runs, ceiling)
                if run == runs:
                    break
                begin = start + ((run - first_run) << bits)
                stop = min(begin + (1 << bits), start + length)
                scanned = offsets[begin:stop], coarse, coarse_totals, units
                if not _rough_z(*scanned, sums, bounds, run, ceiling, rough):
                    continue
                for entry in range(begin, stop):
                    if total(load(rough, entry - begin)) > ceiling or not can_split[entry]:
                        continue
                    is_first = reached == start
                    z = _exact_z(offsets, reached, entry + 1, weights, totals, passed, is_first)
                    reached = entry + 1
                    # Along a positive tail thresholds fall, so there the later one wins a tie.
                    wins_tie = tail == best_tail and tail % 2 == 1
                    if z < best - _TIE or (wins_tie and z <= best + _TIE):
                        best = min(z, best)
                        best_tail = tail
                        best_entry = entry
                        ceiling = np.float32((best + _TIE) * margin)
    return 2 * best + outside, best_tail, best_entry


@inlined
def _run_bits(tail_length: int, doublings: Doublings) -> int:
    """The more examples lie on each side of a run, the less its length loosens its bound."""
    bits = _RUN_BITS
    for length in doublings:
        bits += tail_length >= length
    return bits


@inlined
def _runs(tail_length: int, doublings: Doublings) -> int:
    return -(-tail_length >> _run_bits(tail_length, doublings))


@inlined
def _next_run(bounds: Floats, run: int, stop: int, ceiling: np.float32) -> int:
    while run < stop and total(load(bounds, run)) > ceiling:
        run += 1
    return run


@inlined
def _root(sums: Lanes) -> Lanes:
    return sqrt(as_single(sums))


@inlined
def _bound_runs(
    offsets: Rows,
    starts: Indices,
    doublings: Doublings,
    coarse: Coarse,
    totals: Coarse,
    units: Units,
    chunk: int,
    sums: Coarse,
    bounds: Floats,
) -> None:
    """With p = P sin(a)^2 and m = M sin(b)^2, a label's term is sqrt(P M) cos(a - b). So over a run
    it is least where one of them has had all its rise, and the other none."""
    zero = broadcast(np.int32(0))
    unit = load(units, chunk)
    rounded = coarse[chunk]
    all_p = load(totals, chunk)
    all_m = load(totals, len(coarse) + chunk)
    root_p = _root(all_p)
    root_m = _root(all_m)
    run = 0
    room = bounds.shape[1]
    for tail in range(len(starts) - 1):
        p = net = zero
        p0 = as_single(zero)
        m0 = as_single(zero)
        rest_p0 = root_p
        rest_m0 = root_m
        start = starts[tail]
        entry = starts[tail]
        end = starts[tail + 1]
        within_run = (1 << _run_bits(end - start, doublings)) - 1
        while entry < end:
            place = chunk * room + run
            store(sums, 2 * place, p)
            store(sums, 2 * place + 1, p - net)
            while True:
                if entry + RUN > end:
                    while entry < end:
                        weight = load_at(rounded, offsets[np.uintp(entry)])
                        p = p + maximum(weight, zero)
                        net = net + weight
                        entry = entry + 1
                    break
                for step in range(RUN):  # a fixed length, which the compiler unrolls
                    weight = load_at(rounded, offsets[np.uintp(entry + step)])
                    p = p + maximum(weight, zero)
                    net = net + weight
                entry += RUN
                if not (entry - start) & within_run:
                    break
            p1 = _root(p)
            m1 = _root(p - net)
            rest_p1 = _root(all_p - p)
            rest_m1 = _root(all_m - p + net)
            bound = minimum(
                multiply_add(p0, m1, rest_p0 * rest_m1), multiply_add(p1, m0, rest_p1 * rest_m0)
            )
            store(bounds, place, multiply_add(unit, bound, load(bounds, place + room)))
            p0 = p1
            m0 = m1
            rest_p0 = rest_p1
            rest_m0 = rest_m1
            run = run + 1


@inlined
def _rough_z(
    offsets: Rows,
    coarse: Coarse,
    totals: Coarse,
    units: Units,
    sums: Coarse,
    bounds: Floats,
    run: int,
    ceiling: np.float32,
    terms: NDArray[np.float32],
) -> bool:
    """Store the terms of z / 2 for each threshold of a run. False as soon as the chunks so far and
    the bound on the others put them all above `ceiling`."""
    chunks = len(coarse)
    zero = broadcast(np.int32(0))
    room = bounds.shape[1]
    for chunk in range(chunks):
        all_p = load(totals, chunk)
        all_m = load(totals, chunks + chunk)
        unit = load(units, chunk)
        place = chunk * room + run
        rounded = coarse[chunk]
        lowest = broadcast(np.float32(np.inf))
        p = load(sums, 2 * place)
        m = load(sums, 2 * place + 1)
        for step, offset in enumerate(offsets):
            weight = load_at(rounded, offset)
            p = p + maximum(weight, zero)
            m = m - minimum(weight, zero)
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
    offsets: Rows,
    begin: int,
    stop: int,
    weights: Floats,
    totals: Floats,
    passed: Floats,
    anew: bool,
) -> float:
    """z / 2 for the threshold before entry `stop`. `passed` moves on to it from entry `begin`."""
    chunks = len(weights)
    terms = zero = broadcast(0.0)
    for chunk in range(chunks):
        p, m = (zero, zero) if anew else (load(passed, chunk), load(passed, chunks + chunk))
        for entry in range(begin, stop):
            weight = load_at(weights[chunk], offsets[np.uintp(entry)])
            p = p + maximum(weight, zero)
            m = m - minimum(weight, zero)
        store(passed, chunk, p)
        store(passed, chunks + chunk, m)
        rest_p = load(totals, chunk) - p
        rest_m = load(totals, chunks + chunk) - m
        terms = terms + sqrt(p * m) + sqrt(rest_p * rest_m)
    return total(terms)
