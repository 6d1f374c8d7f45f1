"""Metrics of the predicted sets."""

import numpy as np

from insdif_cli.metrics.definition import metric
from insdif_cli.metrics.outputs import Sets


@metric("Hamming loss", best="low")
def hamming_loss(sets: Sets) -> float:
    """The share of labels predicted wrongly."""
    return float(np.mean(sets.truth != sets.chosen))
