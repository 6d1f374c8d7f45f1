"""Keeping more and more of each selector's features. It changes the methods, and no example."""

from insdif_cli.arrays import checked_keep

TITLE = "Share or number of features kept"
DESCRIPTION = (
    "A selector ranks the features once for each split, on its training part, and the classifier "
    "gets that many of the best."
)
NEUTRAL = None
CHANGES_METHOD = True
POOLS_LEVELS = True


def check(levels: list[float]) -> None:
    for level in levels:
        if level == 1:
            raise ValueError("a level of 1 could mean one feature or all. Give shares below 1.")
        checked_keep(level)
    if min(levels) < 1 < max(levels):
        raise ValueError("give shares below 1, or counts, but not both.")
