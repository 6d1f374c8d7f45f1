"""The cells where a given label and its probability differ most."""

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Indices, above, scores_at
from insdif_cli.model.calibration import Calibration
from insdif_cli.model.evaluation import Scored

_MOST = 100  # of those that may be wrong, and as many that may be missing


def suspects_in(scored: Scored, rows: Indices, is_learnt: Bools, is_calibrated: bool) -> Floats:
    """Return each one's row, label, whether it is given and probability, the likeliest first.

    A label that was not learnt is unlikely in every row, so it would fill the list.
    """
    labels, scores, _ = scored
    if scores is None or not scores.size:
        return np.empty((0, 4))
    probabilities = scores if is_calibrated else Calibration.fit(labels, scores).transform(scores)
    at, label = (labels != sparse.csr_matrix(above(probabilities, 0.5))).nonzero()
    chances = np.maximum(scores_at(probabilities, at, label), 0)
    cells = np.column_stack([rows[at], label, chances <= 0.5, chances])[is_learnt[label]]
    cells = cells[np.argsort(-np.abs(cells[:, 2] - cells[:, 3]), stable=True)]
    is_given = cells[:, 2] > 0
    return cells[np.where(is_given, is_given.cumsum(), (~is_given).cumsum()) <= _MOST]
