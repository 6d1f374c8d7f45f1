"""The cells where a given label and its probability differ most."""

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.model.calibration import Calibration
from insdif_cli.model.evaluation import Scored

_MOST = 100  # of those that may be wrong, and as many that may be missing


def suspects_in(scored: Scored, rows: Indices, is_learnt: Bools, is_calibrated: bool) -> Floats:
    """Return each one's row, label, whether it is given and probability, the likeliest first.

    A label that was not learnt is unlikely in every row, so it would fill the list.
    """
    labels, scores, _ = scored
    if scores is None:
        return np.empty((0, 4))
    probabilities = scores if is_calibrated else Calibration.fit(labels, scores).transform(scores)
    at, label = np.nonzero((labels != (probabilities > 0.5)) & is_learnt)
    cells = np.column_stack([rows[at], label, labels[at, label], probabilities[at, label]])
    cells = cells[np.argsort(-np.abs(cells[:, 2] - cells[:, 3]), stable=True)]
    is_given = cells[:, 2] > 0
    return cells[np.where(is_given, is_given.cumsum(), (~is_given).cumsum()) <= _MOST]
