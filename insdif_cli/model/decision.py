"""Thresholds that turn scores into label sets, chosen on out-of-fold scores."""

from typing import Any, TypeAlias

import numpy as np
import scipy  # loads scipy.stats on first use

from insdif_cli.arrays import Bools, Floats, Outputs
from insdif_cli.metrics.outputs import Scores

RULES = ("micro_f1", "macro_f1", "cardinality")
Rule: TypeAlias = str | float | dict[str, float] | None  # a mapping asks for a precision
_DOUBT = 0.2  # the quantile of a precision's posterior that must reach the target
_LEAST_POSITIVES = 5  # for a label to choose a threshold of its own
_SIGNIFICANCE = 0.01
_USEFUL_PRECISION = 0.25


def thresholds_by_rule(labels: Bools, scores: Floats, precision: float | None = None) -> Floats:
    """Return each rule's threshold for each label, rules x labels. Any precision's come last.

    Where the scores say nothing, the best F1 comes from saying yes to everything. Such a label
    takes the shared threshold, and such a shared threshold gives way to that of `cardinality`.
    """
    rising = np.sort(scores, axis=None)
    by_cardinality = _for_cardinality(rising, int(labels.sum()))
    shared = _for_f1(rising, scores[labels])
    chosen = scores > shared
    if not (_is_precise(labels, chosen) or _beats_chance(labels, chosen)):
        shared = by_cardinality
    by_label = np.full(labels.shape[1], shared)
    for label in np.flatnonzero(labels.sum(axis=0) >= _LEAST_POSITIVES):
        truth, label_scores = labels[:, label], scores[:, label]
        threshold = _for_f1(np.sort(label_scores), label_scores[truth])
        if truth.all() or _beats_chance(truth, label_scores > threshold):
            by_label[label] = threshold
    for_precision = [] if precision is None else [_for_precision(labels, scores, precision)]
    return np.array(np.broadcast_arrays(shared, by_label, by_cardinality, *for_precision))


def threshold_for(rule: Rule, by_rule: Floats | None) -> Floats | float | None:
    if not isinstance(rule, str | dict):
        return rule
    assert by_rule is not None
    return by_rule[RULES.index(rule) if isinstance(rule, str) else len(RULES)]


def safe_precision(hits: Any, chosen: Any) -> Floats:
    """Return a precision that is likely to hold on new rows. With few hits it is far lower."""
    bound = scipy.special.betaincinv(np.maximum(hits, 1), chosen - hits + 1, _DOUBT)
    return np.where(hits > 0, bound, 0)


def decide(outputs: Outputs, threshold: Floats | float | None) -> Outputs:
    """Replace the learner's own label sets by the labels that score above the threshold."""
    scores, _ = outputs
    return outputs if threshold is None or scores is None else (scores, scores > threshold)


def _is_precise(truth: Bools, chosen: Bools) -> bool:
    return bool((truth & chosen).sum() >= _USEFUL_PRECISION * chosen.sum())


def _beats_chance(truth: Bools, chosen: Bools) -> bool:
    """Whether the chosen cells hold more positives than random ones would, by Fisher's exact test.

    On many rows a faint signal passes that test, so a rare label's frequency must also double.
    """
    hits = (truth & chosen).sum()
    n_true = truth.sum()
    n_chosen = chosen.sum()
    is_doubled = hits / n_chosen >= 2 * n_true / truth.size
    p_value = scipy.stats.hypergeom.sf(hits - 1, truth.size, n_true, n_chosen)
    return bool(p_value < _SIGNIFICANCE and (is_doubled or _is_precise(truth, chosen)))


def _for_precision(labels: Bools, scores: Floats, precision: float) -> Floats:
    """Return each label's lowest threshold that safely reaches it, or infinity."""
    ranks = Scores(labels, scores).by_label
    is_safe = ranks.true_rank >= precision * ranks.rank
    is_safe[is_safe] = safe_precision(ranks.true_rank[is_safe], ranks.rank[is_safe]) >= precision
    thresholds = np.full(labels.shape[1], np.inf)
    np.minimum.at(thresholds, ranks.row[is_safe], np.nextafter(ranks.score[is_safe], -np.inf))
    return thresholds


def _for_f1(rising: Floats, true_scores: Floats) -> float:
    """The best threshold lies just below a true score, so only those are tried."""
    if not len(true_scores):
        return _below(rising, len(rising))
    true = np.sort(true_scores)
    places = np.searchsorted(rising, true)
    hits = len(true) - np.searchsorted(true, true)
    return _below(rising, places[np.argmax(hits / (len(true) + len(rising) - places))])


def _for_cardinality(rising: Floats, n_true: int) -> float:
    """Tied scores go in or out together, whichever comes nearer to the true number of labels."""
    place = min(len(rising) - n_true, len(rising) - 1)
    edges = [int(np.searchsorted(rising, rising[place], side)) for side in ("left", "right")]
    return _below(rising, min(edges, key=lambda edge: abs(len(rising) - edge - n_true)))


def _below(rising: Floats, place: int) -> float:
    """Return a threshold that keeps the scores from `place` on."""
    if place == len(rising):
        return float(rising[-1])
    if place == 0:
        return float(np.nextafter(rising[0], -np.inf))
    middle = rising[place - 1] / 2 + rising[place] / 2
    return float(middle if middle < rising[place] else rising[place - 1])
