"""Each feature's examples in sorted order, without its zeros.

A feature's non-zero values form two *tails*: its negatives in rising order and its positives in
falling order. Every threshold test separates the start of one tail from everything else.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Indices
from insdif_cli.learners._boosting.weights import LEFT, OUTSIDE, Rows, Sides
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.lanes import LANES


@dataclass(frozen=True)
class Tails:
    """The sorted rows of a set of examples. Tails 2f and 2f + 1 belong to feature f."""

    sides: Sides  # per training example: LEFT if it is in the set, else OUTSIDE
    offsets: Rows  # the tails, end to end. Each entry is LANES x its row, where its weights begin.
    can_split: Bools  # whether a threshold fits after this entry
    starts: Indices

    @classmethod
    def of(cls, columns: sparse.csc_matrix) -> "Tails":
        n_examples = columns.shape[0]
        order = np.empty(columns.nnz, np.intp)
        starts = [0]
        for start, stop in pairwise(columns.indptr.tolist()):
            column = columns.data[start:stop]
            rising = start + column.argsort()
            middle = start + np.count_nonzero(column < 0)
            order[start:middle] = rising[: middle - start]
            order[middle:stop] = rising[middle - start :][::-1]
            starts += middle, stop
        values = columns.data[order]
        edges = np.array(starts, np.intp)
        lengths = np.diff(edges)
        can_split = np.ones(len(values), bool)
        can_split[:-1] = values[:-1] != values[1:]
        # Nothing lies beyond a tail that holds every example.
        can_split[edges[1:][lengths > 0] - 1] = lengths[lengths > 0] < n_examples
        sides = np.full(n_examples, LEFT, np.uint8)
        return cls(sides, LANES * columns.indices[order].astype(np.uint32), can_split, edges)

    @cached_property
    def members(self) -> Rows:
        return np.flatnonzero(self.sides == LEFT).astype(np.uint32)

    def restricted_to(self, members: Bools) -> "Tails":
        sides = np.where(members, LEFT, OUTSIDE).astype(np.uint8)
        offsets, can_split, starts = _restrict(
            self.offsets, self.can_split, self.starts, members, members.sum()
        )
        return Tails(sides, offsets.copy(), can_split.copy(), starts)


@compiled
def _restrict(
    offsets: Rows, can_split: Bools, starts: Indices, members: Bools, size: int
) -> tuple[Rows, Bools, Indices]:
    # Entry 0 is a spare, so that the loop needs no branch.
    new_offsets, new_can_split = (
        np.empty(len(offsets) + 2, np.uint32),
        np.zeros(len(offsets) + 2, np.bool_),
    )
    new_starts = np.zeros_like(starts)
    count = 0
    for tail in range(len(starts) - 1):
        split = new_can_split[count]
        for entry in range(np.uintp(starts[tail]), np.uintp(starts[tail + 1])):
            is_member = members[offsets[entry] // np.uint32(LANES)]
            new_offsets[np.uintp(count + 1)] = offsets[entry]
            count += is_member
            # A split after an entry that is dropped falls after the last one kept.
            split = (split & ~is_member) | can_split[entry]
            new_can_split[np.uintp(count)] = split
        new_starts[tail + 1] = count
    for tail in range(len(starts) - 1):
        length = new_starts[tail + 1] - new_starts[tail]
        if length:
            new_can_split[new_starts[tail + 1]] = length < size
    return new_offsets[1 : count + 1], new_can_split[1 : count + 1], new_starts
