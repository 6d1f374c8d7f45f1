"""Scores as probabilities, by one isotonic regression for all labels, and then any by label."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Labels, Matrix, stored_values, with_values
from insdif_cli.metrics.outputs import Scores
from insdif_cli.model.label_curves import LabelCurves

_BINS = 256  # by the quantiles of all scores, and as many again by those of the true labels'
_RAMP = 1e-4  # A flat stretch would tie scores, and ties harm the ranking.


@dataclass(frozen=True, eq=False)
class IsotonicCurve:
    """One strictly increasing function for all labels, which is linear between its knots."""

    knots: Floats
    probabilities: Floats

    @classmethod
    def fit(cls, labels: Labels, scores: Matrix, observed: Bools | None = None) -> Self:
        from sklearn.isotonic import isotonic_regression

        ranks = Scores(labels, scores, observed).pooled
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

    def transform(self, scores: Floats) -> Floats:
        knots = self.knots
        result = np.interp(scores, knots, self.probabilities)
        first_gap, last_gap = np.diff(knots)[[0, -1]] if len(knots) > 1 else (1, 1)
        below = scores < knots[0]
        above = scores > knots[-1]
        result[below] -= _tail(knots[0] - scores[below], first_gap)
        result[above] += _tail(scores[above] - knots[-1], last_gap)
        return result


@dataclass(frozen=True, eq=False)
class Calibration:
    """The shared curve, and for some learners two more steps."""

    shared: IsotonicCurve
    by_label: LabelCurves | None = None
    # The penalty holds rare labels' curves back, which leaves them too timid together.
    last: IsotonicCurve | None = None

    @classmethod
    def fit(
        cls, labels: Labels, scores: Matrix, by_label: bool = False, observed: Bools | None = None
    ) -> Self:
        shared = IsotonicCurve.fit(labels, scores, observed)
        # A learner that took unknown labels for absent scored each label too low by its own share.
        has_unknown = observed is not None and not sparse.issparse(scores)
        if not (by_label or has_unknown):
            return cls(shared)
        logits = _logits_of(shared.transform(scores), scores)
        curves = LabelCurves.fit(labels, logits, observed)
        return cls(shared, curves, IsotonicCurve.fit(labels, curves.transform(logits), observed))

    def transform(self, scores: Matrix) -> Matrix:
        probabilities = self.shared.transform(stored_values(scores))
        if not (self.by_label and self.last):
            return with_values(scores, probabilities)
        logits = self.by_label.transform(_logits_of(probabilities, scores))
        return self.last.transform(logits)


STEPS: dict[str, Any] = {"shared": IsotonicCurve, "by_label": LabelCurves, "last": IsotonicCurve}


def _logits_of(probabilities: Floats, scores: Floats) -> Floats:
    """The scores' small share keeps their order where the shared curve is flat."""
    return np.log(probabilities / (1 - probabilities)) + 0.01 * scores


def _tail(distances: Floats, gap: float) -> Floats:
    """Nothing is known beyond the knots, so there a probability only keeps the scores' order."""
    return _RAMP / 3 * distances / (distances + gap)


def _some_of(rising: Floats) -> Floats:
    return rising[:: max(1, len(rising) // _BINS)]
