"""Training on a share of the examples."""

import numpy as np

from insdif_cli.datasets.dataset import Examples

TITLE = "Share of training examples kept"
DESCRIPTION = "Only that share of the training examples is kept, chosen at random."
NEUTRAL = 1
CHANGES_METHOD = False
POOLS_LEVELS = False


def check(levels: list[float]) -> None:
    for level in levels:
        if not 0 < level <= 1:
            raise ValueError(f"a level is a share above 0 and up to 1, not {level:g}.")


def change(examples: Examples, level: float, random: np.random.Generator) -> Examples:
    count = max(1, round(level * len(examples)))
    return examples[np.sort(random.permutation(len(examples))[:count])]
