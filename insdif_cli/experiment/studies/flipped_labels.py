"""Flipping training labels, in both directions."""

from dataclasses import replace

import numpy as np

from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.studies import missing_labels

TITLE = "Share of training labels flipped"
DESCRIPTION = "Each entry of the training labels is flipped with that probability."
NEUTRAL = 0
CHANGES_METHOD = False
POOLS_LEVELS = False


check = missing_labels.check


def change(examples: Examples, level: float, random: np.random.Generator) -> Examples:
    labels = examples.labels.toarray()
    return replace(examples, labels=labels ^ (random.random(labels.shape) < level))
