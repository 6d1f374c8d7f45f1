"""Filling each training example up to so many candidate labels."""

from dataclasses import replace

import numpy as np

from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.studies import false_labels

TITLE = "Candidate labels for each training example"
DESCRIPTION = (
    "Each training example gains labels at random, until it has that many in all or has every "
    "label. One that has as many already keeps its own."
)
NEUTRAL = 0
CHANGES_METHOD = False
POOLS_LEVELS = False


check = false_labels.check


def change(examples: Examples, level: float, random: np.random.Generator) -> Examples:
    labels = examples.labels.toarray()
    order = np.argsort(random.random(labels.shape) - labels, axis=1)  # its own labels come first
    np.put_along_axis(labels, order[:, : int(level)], True, axis=1)
    return replace(examples, labels=labels)
