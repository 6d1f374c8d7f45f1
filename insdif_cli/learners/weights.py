"""AdaBoost.MH's weights over (example, label) pairs."""

import numpy as np
from numpy.typing import NDArray

from insdif_cli.arrays import Bools, Floats
from insdif_cli.learners.base import signed
from insdif_cli.learners.compiled import compiled
from insdif_cli.learners.lanes import (
    LANES,
    aligned_zeros,
    broadcast,
    load,
    maximum,
    minimum,
    store,
)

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
        self._exact, self.rounded = (aligned_zeros(chunks, n_examples) for _ in range(2))
        padded = np.pad(signed(labels), [(0, 0), (0, chunks * LANES - self.n_labels)])
        self._exact[:] = padded.reshape(n_examples, chunks, LANES).swapaxes(0, 1)
        uniform = np.full((3, 2, chunks * LANES), 1 / labels.size)
        _rescale(self._exact, self.rounded, np.full(n_examples, LEFT, np.uint8), uniform)

    def sums(self, sides: Sides) -> Floats:
        """The weight on each side, shaped 3 sides x (positives, negatives) x padded labels."""
        sums = np.zeros((3, 2, len(self.rounded) * LANES))
        _add_by_side(self.rounded, sides, sums)
        return sums

    def boost(self, sides: Sides, smoothing: float) -> Floats:
        """Reweight for one rule and return its votes, (left, right) x labels."""
        sums = self.sums(sides)
        odds = np.sqrt((sums[:, 0] + smoothing) / (sums[:, 1] + smoothing))
        odds[OUTSIDE] = 1
        factors = np.stack([1 / odds, odds], axis=1)
        _rescale(self._exact, self.rounded, sides, factors / (factors * sums).sum())
        return np.log(odds[:OUTSIDE, : self.n_labels])


@compiled
def _add_by_side(weights: Floats, sides: Sides, sums: Floats) -> None:
    chunks, zero = len(weights), broadcast(0.0)
    for row in range(len(sides)):
        for chunk in range(chunks):
            weight = load(weights, chunk * len(sides) + row)
            place = 2 * sides[row] * chunks + chunk
            store(sums, place, load(sums, place) + maximum(weight, zero))
            store(sums, place + chunks, load(sums, place + chunks) - minimum(weight, zero))


@compiled
def _rescale(weights: Floats, rounded: Floats, sides: Sides, factors: Floats) -> None:
    chunks, zero, three = len(weights), broadcast(0.0), broadcast(3.0)
    for chunk in range(chunks):
        for row in range(len(sides)):
            index, place = chunk * len(sides) + row, 2 * sides[row] * chunks + chunk
            weight = load(weights, index)
            positive = maximum(weight, zero) * load(factors, place)
            negative = minimum(weight, zero) * load(factors, place + chunks)
            store(weights, index, positive + negative)
            # Numbers between 2 and 4 lie 2^-51 apart.
            store(rounded, index, positive + negative + three - three)
