"""Each feature's examples in sorted order, without its zeros.

A feature's non-zero values form two *tails*: its negatives in rising order and its positives in
falling order. Every threshold test cuts the start of one tail from everything else.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Indices
from insdif_cli.learners._boosting.weights import LEFT, OUTSIDE, Rows, Sides
from insdif_cli.learners._core.compiled import compiled


@dataclass(frozen=True)
class Tails:
    """The sorted rows of a set of examples. Tails 2f and 2f + 1 belong to feature f."""

    sides: Sides  # per training example: LEFT if it is in the set, else OUTSIDE
    rows: Rows  # the tails, end to end
    cuts: Bools  # whether a threshold fits after this entry
    starts: Indices

    @classmethod
    def of(cls, columns: sparse.csc_matrix) -> "Tails":
        n_examples, n_features = columns.shape
        feature = np.repeat(np.arange(n_features), np.diff(columns.indptr))
        # NumPy sorts small integers by radix.
        tail = (2 * feature + (columns.data > 0)).astype(np.min_scalar_type(2 * n_features))
        by_size = np.argsort(-np.abs(columns.data))
        order = by_size[np.argsort(tail[by_size], stable=True)]
        tail, values = tail[order], columns.data[order]
        cuts = np.ones(len(values), bool)
        cuts[:-1] = (values[:-1] != values[1:]) | (tail[:-1] != tail[1:])
        starts = np.searchsorted(tail, np.arange(2 * n_features + 1))
        cuts[starts[1:][np.diff(starts) == n_examples] - 1] = False  # nothing lies beyond these
        sides = np.full(n_examples, LEFT, np.uint8)
        return cls(sides, columns.indices[order].astype(np.uint32), cuts, starts)

    @cached_property
    def members(self) -> Rows:
        return np.flatnonzero(self.sides == LEFT).astype(np.uint32)

    def restricted_to(self, members: Bools) -> "Tails":
        sides = np.where(members, LEFT, OUTSIDE).astype(np.uint8)
        rows, cuts, starts = _restrict(self.rows, self.cuts, self.starts, members, members.sum())
        return Tails(sides, rows.copy(), cuts.copy(), starts)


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
