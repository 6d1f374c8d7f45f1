"""Metrics of each example's ranking of the labels.

A label's rank is the number of labels scored at least as high, so ties count against the learner.
An example with no label or every label has no ranking, and is left out.
"""

import numpy as np

from insdif_cli.metrics.definition import metric
from insdif_cli.metrics.outputs import Scores


@metric("One-error", best="low")
def one_error(scores: Scores) -> float:
    """The share of examples where a label with the top score is not a true one."""
    truth, values = scores.ranked
    return np.mean(((values == values.max(axis=1, keepdims=True)) & ~truth).any(axis=1))


@metric("Coverage", best="low")
def coverage(scores: Scores) -> float:
    """The mean rank of the lowest true label, minus 1."""
    truth, values = scores.ranked
    lowest = np.where(truth, values, np.inf).min(axis=1, keepdims=True)
    return np.mean((values >= lowest).sum(axis=1) - 1)


@metric("Ranking loss", best="low")
def ranking_loss(scores: Scores) -> float:
    """The mean share of (true, false) label pairs where the true one is not strictly ahead."""
    truth, rank, true_rank = scores.ranks
    size = truth.sum(axis=1)
    return np.mean(((rank - true_rank) * truth).sum(axis=1) / (size * (truth.shape[1] - size)))


@metric("Average precision", best="high")
def average_precision(scores: Scores) -> float:
    """The mean, over true labels, of the share of true ones among those ranked as high."""
    truth, rank, true_rank = scores.ranks
    return np.mean((true_rank / rank * truth).sum(axis=1) / truth.sum(axis=1))
