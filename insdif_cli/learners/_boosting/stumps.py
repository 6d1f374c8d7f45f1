"""The exact search for the best threshold test, which both boosters share."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Matrix, as_csr, used_columns
from insdif_cli.learners._boosting.stump_scan import RUN, least_z
from insdif_cli.learners._boosting.tails import Tails
from insdif_cli.learners._boosting.weights import LEFT, OUTSIDE, RIGHT, Sides, Weights
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.lanes import LANES, aligned_zeros

_RUNS = 251  # bounded at a time. A power of two would put every chunk in one cache set.


class Cut(NamedTuple):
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
        self._columns = as_csr(features.T).T
        self.everyone = Tails.of(self._columns)
        runs, chunks = max(features.shape[0] // RUN + 1, _RUNS), -(-n_labels // LANES)
        sums = aligned_zeros(chunks, runs, 2, dtype=np.int32)
        self._work_space = sums, aligned_zeros(chunks + 1, runs, dtype=np.float32)

    def best_cut(self, tails: Tails, weights: Weights, to_beat: float = np.inf) -> Cut | None:
        """The least z(left) + z(right) + weight(outside), if it is below `to_beat`."""
        examples = tails.members, tails.rows, tails.cuts, tails.starts
        weighed = weights.rounded, weights.coarse, weights.units
        cut = Cut(*least_z(*examples, *weighed, to_beat, self._doublings, *self._work_space))
        return cut if cut.tail >= 0 else None

    def split(self, tails: Tails, cut: Cut) -> tuple[int, float, Sides]:
        """A cut's feature, its threshold, and the side that each example falls on."""
        feature, is_positive_tail = divmod(cut.tail, 2)
        stored = slice(*self._columns.indptr[feature : feature + 2])
        values = np.zeros(len(tails.sides))
        values[self._columns.indices[stored]] = self._columns.data[stored]
        edge = values[tails.rows[cut.entry]]
        right = values >= edge if is_positive_tail else values > edge
        low, high, sides = _divide(values, right, tails.sides)
        midpoint = low / 2 + high / 2
        # Between neighbouring floats, the midpoint may round up to the higher one.
        return int(self._features[feature]), midpoint if midpoint < high else low, sides


@compiled
def _divide(values: Floats, right: Bools, before: Sides) -> tuple[float, float, Sides]:
    """The highest value on the left, the lowest on the right, and each example's side."""
    low, high, sides = -np.inf, np.inf, np.empty_like(before)
    for row in range(len(values)):
        sides[row] = OUTSIDE if before[row] == OUTSIDE else right[row]
        low = max(low, values[row] if sides[row] == LEFT else -np.inf)
        high = min(high, values[row] if sides[row] == RIGHT else np.inf)
    return low, high, sides
