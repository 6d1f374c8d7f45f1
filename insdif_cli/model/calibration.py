"""Scores as probabilities, by one isotonic regression for all labels, and then any by label."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from insdif_cli.arrays import Floats, Labels, Matrix, stored_values, with_values
from insdif_cli.metrics.outputs import Scores
from insdif_cli.model import label_curves

_BINS = 256  # by the quantiles of all scores, and as many again by those of the true labels'
_RAMP = 1e-4  # A flat stretch would tie scores, and ties harm the ranking.


@dataclass(frozen=True, eq=False)
class Calibration:
    """A strictly increasing function for each label. The shared one is linear between its knots."""

    knots: Floats
    probabilities: Floats
    slopes: Floats | None = None  # these two by label
    offsets: Floats | None = None
    last_knots: Floats | None = None  # a second shared curve, of the labels' own logits
    last_probabilities: Floats | None = None

    @classmethod
    def fit(cls, labels: Labels, scores: Matrix) -> Self:
        from sklearn.isotonic import isotonic_regression

        ranks = Scores(labels, scores).pooled
        rising = ranks.rising
        true = ranks.score[ranks.is_scored]
        edges = np.union1d(_some_of(rising), _some_of(true))
        starts = np.append(np.searchsorted(rising, edges), len(rising))
        sizes = np.diff(starts)
        hits = np.diff(np.append(np.searchsorted(true, edges), len(true)))
        # Platt's targets, which keep a few examples from giving certainty.
        low = 1 / (len(rising) - len(true) + 2)
        high = (len(true) + 1) / (len(true) + 2)
        steps = isotonic_regression(low + (high - low) * hits / sizes, sample_weight=sizes)
        # A line through the middles of the steps is smoother than the steps themselves.
        heights, step_of = np.unique(steps, return_inverse=True)
        places = np.arange(len(steps))
        middles = np.bincount(step_of, places * sizes) / np.bincount(step_of, sizes)
        ramp = np.linspace(1 / 3, 2 / 3, len(places))  # which leaves a third for each tail
        probabilities = (1 - _RAMP) * np.interp(places, middles, heights) + _RAMP * ramp
        return cls(rising[starts[:-1] + sizes // 2], probabilities)

    def by_label(self, labels: Labels, scores: Floats) -> Self:
        logits = label_curves.logits_of(self._of(scores), scores)
        slopes, offsets = label_curves.fit(labels, logits)
        # The penalty holds rare labels' curves back, which leaves them too timid together.
        last = self.fit(labels, label_curves.own_logits(logits, slopes, offsets))
        return replace(
            self,
            slopes=slopes,
            offsets=offsets,
            last_knots=last.knots,
            last_probabilities=last.probabilities,
        )

    def transform(self, scores: Matrix) -> Matrix:
        shared = self._of(stored_values(scores))
        if self.slopes is None or self.offsets is None:
            return with_values(scores, shared)
        logits = label_curves.logits_of(shared, scores)
        assert self.last_knots is not None and self.last_probabilities is not None
        last = Calibration(self.last_knots, self.last_probabilities)
        return last._of(label_curves.own_logits(logits, self.slopes, self.offsets))

    def _of(self, scores: Floats) -> Floats:
        knots = self.knots
        result = np.interp(scores, knots, self.probabilities)
        first_gap, last_gap = np.diff(knots)[[0, -1]] if len(knots) > 1 else (1, 1)
        below = scores < knots[0]
        above = scores > knots[-1]
        result[below] -= _tail(knots[0] - scores[below], first_gap)
        result[above] += _tail(scores[above] - knots[-1], last_gap)
        return result


def _tail(distances: Floats, gap: float) -> Floats:
    """Nothing is known beyond the knots, so there a probability only keeps the scores' order."""
    return _RAMP / 3 * distances / (distances + gap)


def _some_of(rising: Floats) -> Floats:
    return rising[:: max(1, len(rising) // _BINS)]
