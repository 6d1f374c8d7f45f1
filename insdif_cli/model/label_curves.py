"""Calibration by label: each label's own slope and offset, on the logits of the shared curve."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from insdif_cli.arrays import Bools, Floats, Labels, row_blocks

_PIVOT = 2.0  # Slopes turn about a logit of minus this, near where thresholds lie.
_SLOPE_PENALTY = 5.0
_STEPS = 12
_LEAST_SLOPE = 0.05  # so that a higher score always means a likelier label
_BINS = 512  # of each label's logits, which the fit takes at their means


@dataclass(frozen=True, eq=False)
class LabelCurves:
    slopes: Floats
    offsets: Floats

    @classmethod
    def fit(cls, labels: Labels, logits: Floats, observed: Bools | None) -> Self:
        return cls(*_slopes_and_offsets(labels, logits, observed))

    def transform(self, logits: Floats) -> Floats:
        return self.slopes * (logits + _PIVOT) + self.offsets - _PIVOT


def _slopes_and_offsets(
    labels: Labels, logits: Floats, observed: Bools | None = None
) -> tuple[Floats, Floats]:
    """Minimise the log loss plus 5 (slope - 1)^2 + offset^2, by Newton's method.

    A rare label therefore stays near the shared curve.
    """
    centres, counts = _binned(logits, observed)
    rows, columns = labels.nonzero()
    n_true = np.bincount(columns, minlength=labels.shape[1])
    true_sums = np.bincount(columns, logits[rows, columns] + _PIVOT, labels.shape[1])
    x = centres + _PIVOT
    slopes = np.ones(labels.shape[1])
    offsets = np.zeros(labels.shape[1])
    for _ in range(_STEPS):
        chances = expit(LabelCurves(slopes, offsets).transform(centres))
        expected = counts * chances
        spread = expected * (1 - chances)
        by_slope = (expected * x).sum(axis=0) - true_sums + 2 * _SLOPE_PENALTY * (slopes - 1)
        by_offset = expected.sum(axis=0) - n_true + 2 * offsets
        slope_curvature = (spread * x**2).sum(axis=0) + 2 * _SLOPE_PENALTY
        offset_curvature = spread.sum(axis=0) + 2
        mixed = (spread * x).sum(axis=0)
        determinant = slope_curvature * offset_curvature - mixed**2
        slope_step = (offset_curvature * by_slope - mixed * by_offset) / determinant
        offset_step = (slope_curvature * by_offset - mixed * by_slope) / determinant
        # Far from the optimum a whole step can overshoot. At the least slope only the offset moves.
        is_bound = (slopes == _LEAST_SLOPE) & (slope_step > 0)
        offset_step = np.where(is_bound, by_offset / offset_curvature, offset_step)
        slope_step = np.where(is_bound, 0, slope_step)
        damping = np.maximum(1, np.maximum(2 * np.abs(slope_step), np.abs(offset_step) / 2))
        slopes = np.maximum(slopes - slope_step / damping, _LEAST_SLOPE)
        offsets -= offset_step / damping
    return slopes, offsets


def _binned(logits: Floats, observed: Bools | None) -> tuple[Floats, Floats]:
    """Return the mean and the count in each bin, bins x labels."""
    n_labels = logits.shape[1]
    lowest = logits.min()
    scale = (_BINS - 1) / (logits.max() - lowest or 1)
    sums = np.zeros(_BINS * n_labels)
    counts = np.zeros(_BINS * n_labels)
    for rows in row_blocks(len(logits), n_labels, least=_BINS):
        places = ((logits[rows] - lowest) * scale).astype(np.intp) * n_labels + np.arange(n_labels)
        known = slice(None) if observed is None else observed[rows].ravel()
        sums += np.bincount(places.ravel()[known], logits[rows].ravel()[known], len(sums))
        counts += np.bincount(places.ravel()[known], minlength=len(sums))
    return (sums / np.maximum(counts, 1)).reshape(_BINS, -1), counts.reshape(_BINS, -1)
