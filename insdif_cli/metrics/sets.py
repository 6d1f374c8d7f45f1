"""Metrics of the predicted sets."""

from typing import Any

import numpy as np

from insdif_cli.metrics.definition import Edge, metric
from insdif_cli.metrics.outputs import Sets

_AS_ZERO = "count as 0, as in scikit-learn"
_IN_MULAN = "Mulan gives 1 only to a label that is neither true nor predicted"
_ABSENT = Edge(
    "n_absent_labels",
    f"labels with no true test example {_AS_ZERO}; {_IN_MULAN}",
    lambda sets: np.count_nonzero(sets.by_known_label[1] == 0),
)
_UNPREDICTED = Edge(
    "n_unpredicted_labels",
    f"labels that a method never predicts {_AS_ZERO}; {_IN_MULAN}",
    lambda sets: np.count_nonzero(sets.by_known_label[2] == 0),
)
_UNUSED = Edge(
    "n_unused_labels",
    f"labels that are never true and never predicted {_AS_ZERO}; Mulan counts them as 1",
    lambda sets: np.count_nonzero(sets.by_known_label[1] + sets.by_known_label[2] == 0),
)


def _mean_share(part: Any, whole: Any, if_empty: float = 0.0) -> float:
    return float(np.mean(np.where(whole > 0, part / np.maximum(whole, 1), if_empty)))


@metric("Hamming loss", "low")
def hamming_loss(sets: Sets) -> float:
    """The share of labels predicted wrongly."""
    right, true, chosen = sets.by_label
    return (true + chosen - 2 * right).sum() / sets.n_known.sum()


@metric("Subset accuracy", "high")
def subset_accuracy(sets: Sets) -> float:
    """The share of examples whose predicted set is exactly the true one."""
    right, true, chosen = sets.by_example
    return np.mean(true + chosen == 2 * right)


@metric("Jaccard", "high")
def jaccard(sets: Sets) -> float:
    """The mean size of the two sets' intersection over that of their union; 1 if both are empty."""
    right, true, chosen = sets.by_example
    return _mean_share(right, true + chosen - right, if_empty=1)


@metric("Example F1", "high")
def example_f1(sets: Sets) -> float:
    """The mean of each example's F1, which is 1 if both sets are empty."""
    right, true, chosen = sets.by_example
    return _mean_share(2 * right, true + chosen, if_empty=1)


@metric("Micro F1", "high")
def micro_f1(sets: Sets) -> float:
    """F1 of the counts summed over labels; 0/0 is 0."""
    right, true, chosen = map(np.sum, sets.by_label)
    return _mean_share(2 * right, true + chosen)


@metric("Micro precision", "high")
def micro_precision(sets: Sets) -> float:
    """The share of all predicted labels that are true; 0/0 is 0."""
    right, _, chosen = map(np.sum, sets.by_label)
    return _mean_share(right, chosen)


@metric("Micro recall", "high")
def micro_recall(sets: Sets) -> float:
    """The share of all true labels that are predicted; 0/0 is 0."""
    right, true, _ = map(np.sum, sets.by_label)
    return _mean_share(right, true)


@metric("Macro F1", "high", _UNUSED)
def macro_f1(sets: Sets) -> float:
    """The mean of every label's F1; 0/0 is 0."""
    right, true, chosen = sets.by_known_label
    return _mean_share(2 * right, true + chosen)


@metric("Macro precision", "high", _UNPREDICTED)
def macro_precision(sets: Sets) -> float:
    """The mean of every label's precision; 0/0 is 0."""
    right, _, chosen = sets.by_known_label
    return _mean_share(right, chosen)


@metric("Macro recall", "high", _ABSENT)
def macro_recall(sets: Sets) -> float:
    """The mean of every label's recall; 0/0 is 0."""
    right, true, _ = sets.by_known_label
    return _mean_share(right, true)
