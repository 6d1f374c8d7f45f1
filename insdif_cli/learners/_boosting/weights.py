"""AdaBoost.MH's weights over (example, label) pairs."""

import numpy as np
from numpy.typing import NDArray

from insdif_cli.arrays import Bools, Floats
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.lanes import (
    LANES,
    aligned_zeros,
    broadcast,
    load,
    maximum,
    minimum,
    store,
)
from insdif_cli.learners.base import signed

# Where a rule puts an example.
LEFT, RIGHT, OUTSIDE = 0, 1, 2
Sides = NDArray[np.uint8]


class Weights:
    """The weights, each signed by its label, shaped chunks of labels x examples x LANES.

    `rounded` holds them as multiples of 2^-51. They sum to 1, so any sum or difference of these is
    exact: the order of addition cannot break a tie, and what is left of a total is never negative.
    """

    def __init__(self, labels: Bools) -> None:
        n_examples, self.n_labels = labels.shape
        chunks = -(-self.n_labels // LANES)
        self._unrounded, self.rounded = (aligned_zeros(chunks, n_examples) for _ in range(2))
        padded = np.pad(signed(labels), [(0, 0), (0, chunks * LANES - self.n_labels)])
        self._unrounded[:] = padded.reshape(n_examples, chunks, LANES).swapaxes(0, 1)
        uniform = np.full((3, 2, chunks * LANES), 1 / labels.size)
        everyone = np.full(n_examples, LEFT, np.uint8)
        self.totals = _rescale(self._unrounded, self.rounded, everyone, uniform)

    def on_side(self, sides: Sides, side: int) -> Floats:
        """The weight there, shaped like `totals`: (positives, negatives) x padded labels."""
        return _sum_side(self.rounded, sides, side)

    def boost(self, sides: Sides, smoothing: float) -> Floats:
        """Reweight for one rule and return its votes, (left, right) x labels."""
        left, right = self.on_side(sides, LEFT), self.on_side(sides, RIGHT)
        sums = np.array([left, right, self.totals - left - right])
        odds = np.sqrt((sums[:, :1] + smoothing) / (sums[:, 1:] + smoothing))
        odds[OUTSIDE] = 1
        factors = np.concatenate([1 / odds, odds], axis=1)
        factors /= (factors * sums).sum()
        self.totals = _rescale(self._unrounded, self.rounded, sides, factors)
        return np.log(odds[:OUTSIDE, 0, : self.n_labels])


@compiled
def _sum_side(weights: Floats, sides: Sides, side: int) -> Floats:
    chunks, zero = len(weights), broadcast(0.0)
    sums = np.empty((2, chunks * LANES))
    for chunk in range(chunks):
        positives = net = zero
        for row in range(len(sides)):
            weight = load(weights, chunk * len(sides) + row) * broadcast(sides[row] == side)
            positives, net = positives + maximum(weight, zero), net + weight
        store(sums, chunk, positives)
        store(sums, chunks + chunk, positives - net)
    return sums


@compiled
def _rescale(weights: Floats, rounded: Floats, sides: Sides, factors: Floats) -> Floats:
    """Multiply by the factors, sides x (positives, negatives) x labels. Return the new totals."""
    chunks, zero, three = len(weights), broadcast(0.0), broadcast(3.0)
    totals = np.empty((2, chunks * LANES))
    for chunk in range(chunks):
        positives = net = zero
        for row in range(len(sides)):
            index, place = chunk * len(sides) + row, 2 * sides[row] * chunks + chunk
            old = load(weights, index)
            weight = maximum(old, zero) * load(factors, place)
            weight = weight + minimum(old, zero) * load(factors, place + chunks)
            store(weights, index, weight)
            weight = weight + three - three  # numbers between 2 and 4 lie 2^-51 apart
            store(rounded, index, weight)
            positives, net = positives + maximum(weight, zero), net + weight
        store(totals, chunk, positives)
        store(totals, chunks + chunk, positives - net)
    return totals
