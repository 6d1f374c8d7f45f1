"""Flipping training labels, in both directions."""

from dataclasses import replace

import numpy as np

from insdif_cli.datasets.dataset import Examples

TITLE = "Share of training labels flipped"
DESCRIPTION = "Each entry of the training labels is flipped with that probability."
NEUTRAL = 0


def check(level: float) -> None:
    if not 0 <= level < 1:
        raise ValueError(f"a level is a share from 0 to below 1, not {level:g}.")


def change(examples: Examples, level: float, random: np.random.Generator) -> Examples:
    labels = examples.labels.toarray()
    return replace(examples, labels=labels ^ (random.random(labels.shape) < level))
