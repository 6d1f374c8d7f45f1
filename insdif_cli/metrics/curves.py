"""Areas under the ROC and precision-recall curves, which judge how examples are ranked."""

import numpy as np

from insdif_cli.arrays import Floats
from insdif_cli.metrics.definition import Edge, metric
from insdif_cli.metrics.outputs import LabelRanks, Scores, UndefinedError

_ONE_CLASS = Edge(
    "n_one_class_labels",
    "labels with one class in the test part are left out",
    lambda scores: np.count_nonzero(~scores.by_label.has_both),
)
_ALL_ALIKE = Edge(
    "n_one_class_splits",
    "a test part where every label is off, or every one on, is left out",
    lambda scores: not scores.pooled.has_both[0],
)
_NO_CURVE = "There is no curve: the labels have one class only."


def each_auc(ranks: LabelRanks) -> Floats:
    """Return each row's area, or NaN where it has one class."""
    pairs = np.where(
        ranks.has_both, ranks.sizes * (ranks.width.astype(float) - ranks.sizes), np.nan
    )
    return 1 - ranks.sums(ranks.false_ahead - ranks.false_tied / 2) / pairs


def _auc(ranks: LabelRanks) -> float:
    if not ranks.has_both.any():
        raise UndefinedError(_NO_CURVE)
    return float(each_auc(ranks.in_full())[ranks.has_both].mean())


def _auprc(ranks: LabelRanks) -> float:
    return ranks.in_full().mean(
        ranks.true_rank / ranks.rank, ranks.has_both, ranks.sizes, _NO_CURVE
    )


@metric("Micro AUC", "high", _ALL_ALIKE)
def micro_auc(scores: Scores) -> float:
    """The area under the ROC curve of all labels together. A tie counts a half."""
    return _auc(scores.pooled)


@metric("Macro AUC", "high", _ONE_CLASS)
def macro_auc(scores: Scores) -> float:
    """The mean area under the ROC curve of the labels that have both classes."""
    return _auc(scores.by_label)


@metric("Micro AUPRC", "high", _ALL_ALIKE)
def micro_auprc(scores: Scores) -> float:
    """The area under the precision-recall curve of all labels together, as a sum of steps."""
    return _auprc(scores.pooled)


@metric("Macro AUPRC", "high", _ONE_CLASS)
def macro_auprc(scores: Scores) -> float:
    """The mean area under the precision-recall curve of the labels that have both classes."""
    return _auprc(scores.by_label)
