"""Keeping more and more of each selector's features. It changes the methods, and no example."""

from insdif_cli.arrays import checked_keep

TITLE = "Share or number of features kept"
DESCRIPTION = (
    "A selector ranks the features once for each split, on its training part, and the classifier "
    "gets that many of the best."
)
NEUTRAL = None


def check(level: float) -> None:
    if level == 1:
        raise ValueError("a level of 1 could mean one feature or all. Give shares below 1.")
    checked_keep(level)
