"""Metrics of each example's ranking of the labels.

A label's rank is the number of labels scored at least as high, so ties count against the learner.
"""

import numpy as np

from insdif_cli.metrics.definition import Edge, metric
from insdif_cli.metrics.outputs import LabelRanks, Scores

_UNRANKED = Edge(
    "n_unranked",
    "test examples with no label or every label are left out",
    lambda scores: np.count_nonzero(~scores.by_example.has_both),
)
_UNLABELLED = Edge(
    "n_unlabelled",
    "test examples with no label are left out",
    lambda scores: np.count_nonzero(scores.by_example.sizes == 0),
)
_NO_RANKING = "Nothing to rank: every example has no label or all of them."
_NO_LABEL = "Nothing to rank: no example has a label."


def _mean(ranks: LabelRanks, values: object, divisor: object = 1) -> float:
    return ranks.mean(values, ranks.has_both, divisor, _NO_RANKING)


@metric("One-error", "low", _UNRANKED)
def one_error(scores: Scores) -> float:
    """The share of examples where a label with the top score is not a true one."""
    ranks = scores.by_example
    return _mean(ranks, (ranks.place == ranks.sizes[ranks.row] - 1) & (ranks.false_ahead > 0))


@metric("Coverage", "low", _UNRANKED)
def coverage(scores: Scores) -> float:
    """The mean rank of the lowest true label, minus 1."""
    ranks = scores.by_example.in_full()
    return _mean(ranks, np.where(ranks.place == 0, ranks.rank - 1, 0))


@metric("Ranking loss", "low", _UNRANKED)
def ranking_loss(scores: Scores) -> float:
    """The mean share of (true, false) label pairs where the true one is not strictly ahead."""
    ranks = scores.by_example.in_full()
    return _mean(ranks, ranks.false_ahead, ranks.sizes * (ranks.width - ranks.sizes))


@metric("Average precision", "high", _UNRANKED)
def average_precision(scores: Scores) -> float:
    """The mean, over true labels, of the share of true ones among those ranked as high."""
    ranks = scores.by_example.in_full()
    return _mean(ranks, ranks.true_rank / ranks.rank, ranks.sizes)


@metric("Normalized coverage", "low", _UNRANKED)
def normalized_coverage(scores: Scores) -> float:
    """Coverage, over the number of labels."""
    ranks = scores.by_example.in_full()
    return _mean(ranks, np.where(ranks.place == 0, ranks.rank - 1, 0), ranks.width)


@metric("Precision", "high")
def precision_at(scores: Scores, k: int) -> float:
    """The true labels among an example's top k, over k. An example with no label counts as 0."""
    ranks = scores.by_example
    return float(np.mean(ranks.sums(ranks.position <= k) / k))


@metric("Recall", "high", _UNLABELLED)
def recall_at(scores: Scores, k: int) -> float:
    """The share of an example's true labels that are among its top k."""
    ranks = scores.by_example
    return ranks.mean(ranks.position <= k, ranks.sizes > 0, ranks.sizes, _NO_LABEL)


@metric("nDCG", "high", _UNLABELLED)
def ndcg_at(scores: Scores, k: int) -> float:
    """The sum of 1 / log2(1 + position) over true labels in the top k, over its best value."""
    ranks = scores.by_example
    gains, best = (
        np.where(at <= k, 1 / np.log2(1 + at), 0) for at in (ranks.position, ranks.place + 1)
    )
    return ranks.mean(gains, ranks.sizes > 0, ranks.sums(best), _NO_LABEL)
