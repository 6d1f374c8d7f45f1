"""Hiding a share of the training labels."""

from dataclasses import replace

import numpy as np

from insdif_cli.datasets.dataset import Examples

TITLE = "Share of training labels hidden"
DESCRIPTION = (
    "That share of each label's positive entries, and of its negative ones, is hidden at random. "
    "A hidden entry counts as negative, except for a method that takes a mask of the known entries."
)
NEUTRAL = 0
CHANGES_METHOD = False
POOLS_LEVELS = False


def check(levels: list[float]) -> None:
    for level in levels:
        if not 0 <= level < 1:
            raise ValueError(f"a level is a share from 0 to below 1, not {level:g}.")


def change(examples: Examples, level: float, random: np.random.Generator) -> Examples:
    labels = examples.labels.toarray()
    observed = np.ones_like(labels)
    for label, truth in enumerate(labels.T):
        for rows in (np.flatnonzero(truth), np.flatnonzero(~truth)):
            observed[random.permutation(rows)[: round(level * len(rows))], label] = False
    return replace(examples, labels=labels & observed, unhidden=observed)
