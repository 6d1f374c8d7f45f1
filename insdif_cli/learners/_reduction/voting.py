"""How an ensemble turns its members' outputs into a score for each label."""

from typing import Literal

import numpy as np

from insdif_cli.arrays import Floats, Indices

Voting = Literal["soft", "hard"]

SOFT_VOTING = (
    "Unlike in its paper, its scores use its members' confidence, and not only their votes."
)


def squashed(margins: Floats) -> Floats:
    """Map margins into [0, 1], in the same order. Unlike the sigmoid, this is slow to saturate."""
    return np.arctan(margins) / np.pi + 0.5


def votes_then_margins(votes: Floats, margins: Floats, members: Indices | int) -> Floats:
    """Return each label's share of the votes, with ties broken by its squashed margins.

    Both are sums over the members that vote on the label. The margins add less than the gap
    between two different shares, and so never lift a share to 1/2 either.
    """
    return (votes + margins / (4 * np.max(members) ** 2)) / members
