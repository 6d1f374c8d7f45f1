"""The exact search for the best threshold test, which both boosters share.

A feature's non-zero values form two *tails*: its negatives in rising order and its positives in
falling order. Every test cuts the start of one tail from everything else, and that rest is the
total minus the start, so zeros are never visited.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Indices, Matrix
from insdif_cli.learners.compiled import compiled
from insdif_cli.learners.lanes import (
    aligned_zeros,
    broadcast,
    load,
    maximum,
    minimum,
    rough_sqrt,
    sqrt,
    store,
    total,
)
from insdif_cli.learners.weights import LEFT, OUTSIDE, RIGHT, Sides, Weights

Rows = NDArray[np.uint32]

_RUN = 16  # thresholds that one bound covers
_TIE = 1e-12  # z values this close are equal, and the earliest test wins
_BOUND_ERROR = 3e-7  # relative; what two rough square roots can add


@dataclass(frozen=True)
class Tails:
    """The sorted rows of a set of examples. Tails 2f and 2f + 1 belong to feature f."""

    sides: Sides  # per training example: LEFT if it is in the set, else OUTSIDE
    rows: Rows  # the tails, end to end
    cuts: Bools  # whether a threshold fits after this entry
    starts: Indices

    def restricted_to(self, members: Bools) -> "Tails":
        sides = np.where(members, LEFT, OUTSIDE).astype(np.uint8)
        rows, cuts, starts = _restrict(self.rows, self.cuts, self.starts, members, members.sum())
        return Tails(sides, rows.copy(), cuts.copy(), starts)


class Cut(NamedTuple):
    """The best test in some `Tails`, after entry `entry` of tail `tail`."""

    z: float
    tail: int
    entry: int


class StumpSearch:
    def __init__(self, features: Matrix) -> None:
        self._columns = sparse.csc_matrix(features)
        self.everyone = _sorted_tails(self._columns)
        self._scratch = aligned_zeros(0)

    def best_cut(self, tails: Tails, weights: Weights, to_beat: float = np.inf) -> Cut | None:
        """The least z(left) + z(right) + weight(outside), if it is below `to_beat`."""
        sums = weights.sums(tails.sides)
        outside = sums[OUTSIDE].sum()
        if outside >= to_beat:
            return None
        chunks, n_examples, _ = weights.rounded.shape
        if not self._scratch.size:
            self._scratch = aligned_zeros(n_examples // _RUN + 1, 2 * chunks + 1)
        half_z, tail, entry = _search(
            tails.rows,
            tails.cuts,
            tails.starts,
            weights.rounded,
            sums[LEFT],
            (to_beat - outside) / 2,
            self._scratch,
        )
        return Cut(2 * half_z + outside, tail, entry) if tail >= 0 else None

    def split(self, tails: Tails, cut: Cut) -> tuple[int, float, Sides]:
        """A cut's feature, its threshold, and the side that each example falls on."""
        feature, is_positive_tail = divmod(cut.tail, 2)
        stored = slice(*self._columns.indptr[feature : feature + 2])
        values = np.zeros(len(tails.sides))
        values[self._columns.indices[stored]] = self._columns.data[stored]
        inside, edge = tails.sides != OUTSIDE, values[tails.rows[cut.entry]]
        right = values >= edge if is_positive_tail else values > edge
        low, high = values[inside & ~right].max(), values[inside & right].min()
        midpoint = low / 2 + high / 2
        # Between neighbouring floats, the midpoint may round up to the higher one.
        threshold = midpoint if midpoint < high else low
        return feature, threshold, tails.sides + np.uint8(RIGHT) * (inside & right)


def _sorted_tails(columns: sparse.csc_matrix) -> Tails:
    n_examples, n_features = columns.shape
    feature = np.repeat(np.arange(n_features), np.diff(columns.indptr))
    tail = 2 * feature + (columns.data > 0)
    by_size = np.argsort(-np.abs(columns.data))
    order = by_size[np.argsort(tail[by_size].astype(np.min_scalar_type(2 * n_features)), stable=True)]
    tail, values = tail[order], columns.data[order]
    cuts = np.ones(len(values), bool)
    cuts[:-1] = (values[:-1] != values[1:]) | (tail[:-1] != tail[1:])
    starts = np.searchsorted(tail, np.arange(2 * n_features + 1))
    cuts[starts[1:][np.diff(starts) == n_examples] - 1] = False  # nothing lies beyond these
    sides = np.full(n_examples, LEFT, np.uint8)
    return Tails(sides, columns.indices[order].astype(np.uint32), cuts, starts)


@compiled
def _restrict(
    rows: Rows, cuts: Bools, starts: Indices, members: Bools, size: int
) -> tuple[Rows, Bools, Indices]:
    # Entry 0 is a spare, so that the loop needs no branch.
    new_rows, new_cuts = np.empty(len(rows) + 2, np.uint32), np.zeros(len(rows) + 2, np.bool_)
    new_starts, count = np.zeros_like(starts), 0
    for tail in range(len(starts) - 1):
        cut = new_cuts[count]
        for entry in range(starts[tail], starts[tail + 1]):
            is_member = members[rows[entry]]
            new_rows[count + 1] = rows[entry]
            count += is_member
            # A cut after an entry that is dropped falls after the last one kept.
            cut = (cut & ~is_member) | cuts[entry]
            new_cuts[count] = cut
        new_starts[tail + 1] = count
    for tail in range(len(starts) - 1):
        length = new_starts[tail + 1] - new_starts[tail]
        if length:
            new_cuts[new_starts[tail + 1]] = length < size
    return new_rows[1 : count + 1], new_cuts[1 : count + 1], new_starts


@compiled
def _search(
    rows: Rows,
    cuts: Bools,
    starts: Indices,
    weights: Floats,
    totals: Floats,
    best: float,
    scratch: Floats,
) -> tuple[float, int, int]:
    """The least z / 2 below `best`, with its tail and entry; the tail is -1 if there is none.

    P and M are a label's weights on its positives and negatives. A run's row of `scratch` holds
    each chunk's P and M before the run, and then the run's lower bound.
    """
    chunks, n_examples, _ = weights.shape
    stride, zero = 2 * chunks + 1, broadcast(0.0)
    terms = np.empty((_RUN, weights.shape[2]))
    best_tail, best_entry = -1, -1
    for tail in range(len(starts) - 1):
        begin, end = starts[tail], starts[tail + 1]
        runs = (end - begin + _RUN - 1) // _RUN

        # z is concave in (P, M), so over a run no term falls below its four corners.
        for chunk in range(chunks if runs else 0):
            all_p, all_m = load(totals, chunk), load(totals, chunks + chunk)
            p = m = p0 = m0 = zero
            rest_p0, rest_m0 = rough_sqrt(all_p), rough_sqrt(all_m)
            for run in range(runs):
                place = run * stride
                store(scratch, place + chunk, p)
                store(scratch, place + chunks + chunk, m)
                gained = net = zero
                first = begin + run * _RUN
                if first + _RUN <= end:
                    for step in range(_RUN):
                        weight = load(weights, chunk * n_examples + rows[np.uintp(first + step)])
                        gained, net = gained + maximum(weight, zero), net + weight
                else:
                    for entry in range(first, end):
                        weight = load(weights, chunk * n_examples + rows[np.uintp(entry)])
                        gained, net = gained + maximum(weight, zero), net + weight
                p, m = p + gained, m + (gained - net)
                p1, m1 = rough_sqrt(p), rough_sqrt(m)
                rest_p1, rest_m1 = rough_sqrt(all_p - p), rough_sqrt(all_m - m)
                bound = minimum(
                    minimum(p0 * m0 + rest_p0 * rest_m0, p0 * m1 + rest_p0 * rest_m1),
                    minimum(p1 * m0 + rest_p1 * rest_m0, p1 * m1 + rest_p1 * rest_m1),
                )
                earlier = load(scratch, place + 2 * chunks) if chunk else zero
                store(scratch, place + 2 * chunks, earlier + bound)
                p0, m0, rest_p0, rest_m0 = p1, m1, rest_p1, rest_m1

        # Try every threshold of the runs that could still win.
        for run in range(runs):
            place = run * stride
            if total(load(scratch, place + 2 * chunks)) * (1 - _BOUND_ERROR) > best + _TIE:
                continue
            first = begin + run * _RUN
            length = min(_RUN, end - first)
            for chunk in range(chunks):
                all_p, all_m = load(totals, chunk), load(totals, chunks + chunk)
                p, m = load(scratch, place + chunk), load(scratch, place + chunks + chunk)
                for step in range(length):
                    weight = load(weights, chunk * n_examples + rows[np.uintp(first + step)])
                    p, m = p + maximum(weight, zero), m - minimum(weight, zero)
                    if cuts[np.uintp(first + step)]:
                        term = sqrt(p * m) + sqrt((all_p - p) * (all_m - m))
                        store(terms, step, term + load(terms, step) if chunk else term)
            for step in range(length):
                if cuts[np.uintp(first + step)]:
                    z = total(load(terms, step))
                    # Along a positive tail thresholds fall, so there the later one wins a tie.
                    wins_tie = tail == best_tail and tail % 2 == 1
                    if z < best - _TIE or (wins_tie and z <= best + _TIE):
                        best, best_tail, best_entry = min(z, best), tail, first + step
    return best, best_tail, best_entry
