"""A threshold for each example, as a linear function of its scores (Elisseeff & Weston 2002)."""

import numpy as np

from insdif_cli.arrays import Bools, Floats


def best_thresholds(scores: Floats, labels: Bools) -> Floats:
    """Return, for each example, the lowest threshold between its scores with the fewest errors."""
    order = np.argsort(scores, axis=1)
    rising = np.take_along_axis(scores, order, 1)
    truth = np.take_along_axis(labels, order, 1)
    middles = (rising[:, :-1] + rising[:, 1:]) / 2
    thresholds = np.hstack([rising[:, :1] - 0.1, middles, rising[:, -1:] + 0.1])
    # Raising the threshold past a true label adds an error, and past a false one removes one.
    errors = np.pad(np.where(truth, 1.0, -1.0).cumsum(axis=1), [(0, 0), (1, 0)])
    errors[:, 1:-1][rising[:, :-1] == rising[:, 1:]] = np.inf
    return thresholds[np.arange(len(thresholds)), errors.argmin(axis=1)]


def with_constant(matrix: Floats) -> Floats:
    return np.column_stack([matrix, np.ones(len(matrix))])
