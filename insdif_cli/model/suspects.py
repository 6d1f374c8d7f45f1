"""The cells where a given label and its probability differ most."""

import numpy as np
import pandas as pd

from insdif_cli.arrays import Bools, Floats, Indices, above, scores_at
from insdif_cli.metrics.outputs import Sets
from insdif_cli.model.calibration import Calibration
from insdif_cli.model.evaluation import Scored

_MOST = 100  # of those that may be wrong, and as many that may be missing


def suspects_in(scored: Scored, rows: Indices, is_learnt: Bools, is_calibrated: bool) -> Floats:
    """Return each one's row, label, whether it is given and probability, the likeliest first.

    A label that was not learnt is unlikely in every row, so it would fill the list.
    """
    labels, scores, _, observed = scored
    if scores is None or not scores.size:
        return np.empty((0, 4))
    probabilities = scores
    if not is_calibrated:
        probabilities = Calibration.fit(labels, scores, observed=observed).transform(scores)
    at, label = (labels != Sets(labels, above(probabilities, 0.5), observed).chosen).nonzero()
    probability = np.maximum(scores_at(probabilities, at, label), 0)
    cells = pd.DataFrame(
        {"row": rows[at], "label": label, "given": probability <= 0.5, "probability": probability}
    )
    cells["disagreement"] = (cells.given - cells.probability).abs()
    cells = cells[is_learnt[label]].sort_values("disagreement", ascending=False, kind="stable")
    likeliest = cells.groupby("given").head(_MOST)
    return likeliest[["row", "label", "given", "probability"]].to_numpy(float)
