"""Adding false labels to each training example, as in partial multi-label learning."""

from dataclasses import replace

import numpy as np

from insdif_cli.datasets.dataset import Examples

TITLE = "False labels for each training example"
DESCRIPTION = (
    "Each training example gains that many labels, at random from those that it lacks, or all of "
    "them if it lacks fewer."
)
NEUTRAL = 0
CHANGES_METHOD = False
POOLS_LEVELS = False


def check(levels: list[float]) -> None:
    for level in levels:
        if level < 0 or level % 1:
            raise ValueError(f"a level is a whole number of labels from 0, not {level:g}.")


def change(examples: Examples, level: float, random: np.random.Generator) -> Examples:
    labels = examples.labels.toarray()
    order = np.argsort(random.random(labels.shape) + labels, axis=1)  # its own labels come last
    np.put_along_axis(labels, order[:, : int(level)], True, axis=1)
    return replace(examples, labels=labels)
