"""Thresholds that turn scores into label sets, chosen on out-of-fold scores."""

from typing import Any, TypeAlias

import numpy as np
import scipy  # loads scipy.special on first use

from insdif_cli.arrays import (
    Bools,
    Floats,
    Indices,
    Labels,
    Matrix,
    Outputs,
    above,
    without_rows,
)
from insdif_cli.metrics.outputs import LabelRanks, Scores, Sets
from insdif_cli.model.bounds import Bounds
from insdif_cli.model.statuses import beats_chance, is_worth_applying

RULES = ("micro_f1", "macro_f1", "cardinality")
Rule: TypeAlias = str | float | dict[str, float] | None  # a mapping asks for a precision
_DOUBT = 0.2  # the quantile of a precision's posterior that must reach the target
_LEAST_POSITIVES = 5  # for a label to choose a threshold of its own
_USEFUL_PRECISION = 0.25


def thresholds_by_rule(
    labels: Labels, scores: Matrix, precision: float | None = None, observed: Bools | None = None
) -> Floats:
    """Return each rule's threshold for each label, rules x labels. Any precision's come last.

    Where the scores say nothing, the best F1 comes from saying yes to everything. Such a label
    takes the shared threshold, and such a shared threshold gives way to that of `cardinality`.
    """
    view = Scores(labels, scores, observed)
    by_cardinality = _for_cardinality(view.pooled)
    shared = _shared(view.pooled, by_cardinality)
    ranks = view.by_label
    best = _with_best_f1(ranks)
    best = best[ranks.sizes[ranks.row[best]] >= _LEAST_POSITIVES]
    best = best[~ranks.has_both[ranks.row[best]] | _is_no_fluke(ranks, best)]
    by_label = np.full(labels.shape[1], shared)
    by_label[ranks.row[best]] = _between(ranks.next_lower[best], ranks.score[best])
    for_precision = [] if precision is None else [_for_precision(ranks, precision)]
    return np.array(np.broadcast_arrays(shared, by_label, by_cardinality, *for_precision))


def for_applied_labels(
    labels: Labels,
    scores: Matrix,
    thresholds: Floats,
    observed: Bools | None = None,
    pools_rare: bool = False,
) -> Floats:
    """Raise the threshold to infinity for each label that is not worth applying."""
    is_applied = is_worth_applying(labels, above(scores, thresholds), observed, pools_rare)
    return np.where(is_applied, thresholds, np.inf)


def is_one_label_worth_forcing(
    labels: Labels, scores: Matrix, thresholds: Floats, observed: Bools | None = None
) -> bool:
    """Whether giving each row at least one does not lower the micro F1."""

    def micro_f1(bounds: Bounds) -> float:
        _, chosen = decide((scores, None), thresholds, bounds=bounds)
        hits, n_true, n_chosen = np.sum(Sets(labels, chosen, observed).by_label, axis=1)
        return 2 * hits / max(n_true + n_chosen, 1)

    return micro_f1(Bounds(least=1)) >= micro_f1(Bounds())


def threshold_for(rule: Rule, by_rule: Floats | None) -> Floats | float | None:
    if not isinstance(rule, str | dict):
        return rule
    assert by_rule is not None
    return by_rule[RULES.index(rule) if isinstance(rule, str) else len(RULES)]


def safe_precision(hits: Any, chosen: Any) -> Floats:
    """Return a precision that is likely to hold on new rows. With few hits it is far lower."""
    bound = scipy.special.betaincinv(np.maximum(hits, 1), chosen - hits + 1, _DOUBT)
    return np.where(hits > 0, bound, 0)


def decide(
    outputs: Outputs,
    threshold: Floats | float | None,
    skipped_rows: Indices | None = None,
    bounds: Bounds | None = None,
) -> Outputs:
    """Replace the learner's own label sets by the labels that score above any threshold.

    The skipped rows get none.
    """
    scores, chosen = outputs
    if threshold is not None and scores is not None:
        chosen = above(scores, threshold)
    if bounds:
        chosen = bounds.applied_to(scores, chosen, threshold)
    if skipped_rows is not None and chosen is not None:
        chosen = without_rows(chosen, skipped_rows)
    return scores, chosen


def _shared(pooled: LabelRanks, otherwise: float) -> float:
    best = _with_best_f1(pooled)
    if not len(best):
        return float(pooled.rising[-1])
    if not (_is_precise(pooled, best).all() or _is_no_fluke(pooled, best).all()):
        return otherwise
    return float(_between(pooled.next_lower[best], pooled.score[best])[0])


def _with_best_f1(ranks: LabelRanks) -> Indices:
    """The best threshold lies just below a true score. Return that entry, for each row with one."""
    scored = np.flatnonzero(ranks.is_scored)
    rows = ranks.row[scored]
    half_f1 = ranks.true_rank[scored] / (ranks.sizes[rows] + ranks.rank[scored])
    return scored[np.lexsort((-half_f1, rows))[np.unique(rows, return_index=True)[1]]]


def _is_precise(ranks: LabelRanks, entries: Indices) -> Bools:
    return ranks.true_rank[entries] >= _USEFUL_PRECISION * ranks.rank[entries]


def _is_no_fluke(ranks: LabelRanks, entries: Indices) -> Bools:
    """Whether the cells down to each beat chance, although a threshold was tried at each positive.

    On many rows a faint signal passes that test, so a rare label's frequency must also double.
    """
    hits = ranks.true_rank[entries]
    n_chosen = ranks.rank[entries]
    n_true = ranks.sizes[ranks.row[entries]]
    n_rows = ranks.width[ranks.row[entries]]
    is_doubled = hits / n_chosen >= 2 * n_true / n_rows
    is_significant = beats_chance(hits, n_chosen, n_true, n_rows, n_tries=n_true)
    return is_significant & (is_doubled | _is_precise(ranks, entries))


def _for_precision(ranks: LabelRanks, precision: float) -> Floats:
    """Return each label's lowest threshold that safely reaches it, or infinity."""
    is_safe = ranks.is_scored & (ranks.true_rank >= precision * ranks.rank)
    is_safe[is_safe] = safe_precision(ranks.true_rank[is_safe], ranks.rank[is_safe]) >= precision
    thresholds = np.full(len(ranks.sizes), np.inf)
    np.minimum.at(thresholds, ranks.row[is_safe], np.nextafter(ranks.score[is_safe], -np.inf))
    return thresholds


def _for_cardinality(pooled: LabelRanks) -> float:
    """Tied scores go in or out together, whichever comes nearer to the true number of labels."""
    rising = pooled.rising
    n_true = len(pooled.score)
    last = rising[np.clip(len(rising) - n_true, 0, len(rising) - 1)]
    edges = [int(np.searchsorted(rising, last, side)) for side in ("left", "right")]
    edge = min(edges, key=lambda edge: abs(len(rising) - edge - n_true))
    if edge == len(rising):
        return float(rising[-1])
    return float(_between(rising[edge - 1] if edge else np.nan, rising[edge]))


def _between(lower: Any, kept: Any) -> Floats:
    """Return a threshold that keeps a score and not the next lower one, which is NaN for none."""
    middle = lower / 2 + kept / 2
    return np.where(middle < kept, middle, np.nextafter(kept, -np.inf))
