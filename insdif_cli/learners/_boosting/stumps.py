"""The exact search for the best threshold test, which both boosters share."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, Matrix, used_columns
from insdif_cli.learners._boosting.stump_scan import RUN, least_z
from insdif_cli.learners._boosting.tails import Tails
from insdif_cli.learners._boosting.weights import LEFT, OUTSIDE, RIGHT, Sides, Weights
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.lanes import LANES, aligned_zeros

_RUNS = 251  # bounded at a time. A power of two would put every chunk in one cache set.


class BestSplit(NamedTuple):
    """The best test in some `Tails`, after entry `entry` of tail `tail`."""

    z: float
    tail: int
    entry: int


class StumpSearch:
    def __init__(self, features: Matrix, n_labels: int, for_weak_rules: bool) -> None:
        """Where the best rule is barely better than the rest, short runs rule out more."""
        self._doublings = 400 if for_weak_rules else 0, 3000, 9000
        self._features = np.arange(0 if sparse.issparse(features) else features.shape[1])
        if sparse.issparse(features):
            self._features, features = used_columns(features)
        self._columns = sparse.csr_matrix(features.T).T
        self.everyone = Tails.of(self._columns)
        runs = max(features.shape[0] // RUN + 1, _RUNS)
        chunks = -(-n_labels // LANES)
        sums = aligned_zeros(chunks, runs, 2, dtype=np.int32)
        self._work_space = sums, aligned_zeros(chunks + 1, runs, dtype=np.float32)

    def best_split(
        self, tails: Tails, weights: Weights, to_beat: float = np.inf
    ) -> BestSplit | None:
        """Return the least z(left) + z(right) + weight(outside), if it is below `to_beat`."""
        examples = tails.members, tails.offsets, tails.can_split, tails.starts
        weighed = weights.rounded, weights.coarse, weights.units, weights.totals
        split = BestSplit(
            *least_z(*examples, *weighed, to_beat, self._doublings, *self._work_space)
        )
        return split if split.tail >= 0 else None

    def apply(self, tails: Tails, split: BestSplit) -> tuple[int, float, Sides]:
        """Return a split's feature, its threshold, and the side that each example falls on."""
        feature, is_positive_tail = divmod(split.tail, 2)
        columns = self._columns
        edge_row = tails.offsets[split.entry] // LANES
        stored = slice(columns.indptr[feature], columns.indptr[feature + 1])
        column = columns.indices[stored], columns.data[stored]
        low, high, sides = _divide(*column, edge_row, bool(is_positive_tail), tails.sides)
        midpoint = low / 2 + high / 2
        # Between neighbouring floats, the midpoint may round up to the higher one.
        return int(self._features[feature]), midpoint if midpoint < high else low, sides


@compiled
def _divide(
    rows: Indices, stored: Floats, edge_row: int, edge_is_right: bool, before: Sides
) -> tuple[float, float, Sides]:
    """Return the highest value on the left, the lowest on the right, and each example's side."""
    values = np.zeros(len(before))
    for at, row in enumerate(rows):
        values[row] = stored[at]
    low = -np.inf
    high = np.inf
    sides = np.empty_like(before)
    edge = values[edge_row]
    for row in range(len(values)):
        is_right = (values[row] > edge) | (edge_is_right & (values[row] == edge))
        sides[row] = OUTSIDE if before[row] == OUTSIDE else is_right
        low = max(low, values[row] if sides[row] == LEFT else -np.inf)
        high = min(high, values[row] if sides[row] == RIGHT else np.inf)
    return low, high, sides
