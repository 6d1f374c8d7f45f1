"""AdaBoost.MH's weights over (example, label) pairs."""

import numpy as np
from numpy.typing import NDArray

from insdif_cli.arrays import Bools, Floats
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.lanes import (
    LANES,
    aligned_zeros,
    as_whole,
    broadcast,
    load,
    maximum,
    minimum,
    store,
)
from insdif_cli.learners.base import signed

# Where a rule puts an example.
LEFT = 0
RIGHT = 1
OUTSIDE = 2
Sides = NDArray[np.uint8]
Rows = NDArray[np.uint32]
Coarse = NDArray[np.int32]
Units = NDArray[np.float32]
_MOST_UNITS = 0.99 * 2**31


class Weights:
    """The weights, each signed by its label, shaped chunks of labels x examples x LANES.

    `rounded` holds them as multiples of 2^-51. They sum to 1, so any sum or difference of these is
    exact: the order of addition cannot break a tie, and what is left of a total is never negative.
    `coarse` holds them rounded towards 0, as multiples of each label's `units`.
    """

    def __init__(self, labels: Bools) -> None:
        n_examples, self.n_labels = labels.shape
        chunks = -(-self.n_labels // LANES)
        self._unrounded, self.rounded = (aligned_zeros(chunks, n_examples) for _ in range(2))
        self.coarse = aligned_zeros(chunks, n_examples, dtype=np.int32)
        padded = np.pad(signed(labels), [(0, 0), (0, chunks * LANES - self.n_labels)])
        self._unrounded[:] = padded.reshape(n_examples, chunks, LANES).swapaxes(0, 1)
        uniform = np.full((3, 2, chunks * LANES), 1 / labels.size)
        self._rescale(np.full(n_examples, LEFT, np.uint8), uniform)

    def boost(self, sides: Sides, smoothing: float) -> Floats:
        """Reweight for one rule and return its votes, (left, right) x labels."""
        factors, odds = _factors(self.rounded, sides, self.totals, smoothing)
        self._rescale(sides, factors)
        return np.log(odds[:, : self.n_labels])

    def _rescale(self, sides: Sides, factors: Floats) -> None:
        self.totals = _multiply(self._unrounded, self.rounded, sides, factors)
        self.units = _coarsen(self.rounded, self.totals, self.coarse)


@compiled
def sums_over(weights: NDArray, rows: Rows) -> NDArray:
    """Return the weight of these examples, (positives, negatives) x padded labels."""
    chunks = len(weights)
    sums = np.zeros((2, chunks * LANES), weights.dtype)
    for chunk in range(chunks):
        positives = net = zero = load(sums, chunk)
        for row in rows:
            weight = load(weights, chunk * weights.shape[1] + row)
            positives = positives + maximum(weight, zero)
            net = net + weight
        store(sums, chunk, positives)
        store(sums, chunks + chunk, positives - net)
    return sums


@compiled
def _factors(
    weights: Floats, sides: Sides, totals: Floats, smoothing: float
) -> tuple[Floats, Floats]:
    """Return the factors for `_multiply`, and the odds' square roots, (left, right) x labels."""
    rows = np.empty((3, len(sides)), np.uint32)
    counts = np.zeros(3, np.intp)
    for row, side in enumerate(sides):
        rows[side, counts[side]] = row
        counts[side] += 1
    largest = LEFT
    for side in (RIGHT, OUTSIDE):
        largest = side if counts[side] > counts[largest] else largest
    counts[largest] = 0  # its sums are what the others leave
    sums = (
        sums_over(weights, rows[LEFT, : counts[LEFT]]),
        sums_over(weights, rows[RIGHT, : counts[RIGHT]]),
        sums_over(weights, rows[OUTSIDE, : counts[OUTSIDE]]),
    )
    width = totals.shape[1]
    factors = np.empty((3, 2, width))
    odds = np.ones((3, width))
    whole = 0.0
    for label in range(width):
        for sign in range(2):
            others = sums[0][sign, label] + sums[1][sign, label] + sums[2][sign, label]
            sums[largest][sign, label] = totals[sign, label] - others
        for side in range(3):
            p = sums[side][0, label]
            m = sums[side][1, label]
            if side != OUTSIDE:
                odds[side, label] = np.sqrt((p + smoothing) / (m + smoothing))
            whole += p / odds[side, label] + m * odds[side, label]
    for side in range(3):
        for label in range(width):
            factors[side, 0, label] = 1 / odds[side, label] / whole
            factors[side, 1, label] = odds[side, label] / whole
    return factors, odds[:OUTSIDE]


@compiled
def _multiply(weights: Floats, rounded: Floats, sides: Sides, factors: Floats) -> Floats:
    """Multiply by the factors, sides x (positives, negatives) x labels. Return the new totals."""
    chunks = len(weights)
    zero = broadcast(0.0)
    three = broadcast(3.0)
    totals = np.empty((2, chunks * LANES))
    for chunk in range(chunks):
        positives = net = zero
        for row in range(len(sides)):
            index = chunk * len(sides) + row
            place = 2 * sides[row] * chunks + chunk
            old = load(weights, index)
            weight = maximum(old, zero) * load(factors, place)
            weight = weight + minimum(old, zero) * load(factors, place + chunks)
            store(weights, index, weight)
            weight = weight + three - three  # numbers between 2 and 4 lie 2^-51 apart
            store(rounded, index, weight)
            positives = positives + maximum(weight, zero)
            net = net + weight
        store(totals, chunk, positives)
        store(totals, chunks + chunk, positives - net)
    return totals


@compiled
def _coarsen(weights: Floats, totals: Floats, coarse: Coarse) -> Units:
    """Returns each label's unit."""
    units = np.empty(totals.shape[1], np.float32)
    scales = np.empty(totals.shape[1])
    for label in range(len(units)):
        unit = max(totals[0, label], totals[1, label], 1e-20) / _MOST_UNITS
        units[label] = unit
        scales[label] = 1 / unit
    for chunk in range(len(weights)):
        scale = load(scales, chunk)
        for index in range(chunk * weights.shape[1], (chunk + 1) * weights.shape[1]):
            store(coarse, index, as_whole(load(weights, index) * scale))
    return units
