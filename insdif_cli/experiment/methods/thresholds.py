"""Cuts that turn scores into sets, chosen on held-out scores of the training split."""

import numpy as np

from insdif_cli.arrays import Bools, Floats
from insdif_cli.experiment.outcome import Outputs

RULES = ("micro_f1", "macro_f1", "cardinality")
_LEAST_POSITIVES = 5  # for a label to choose a cut of its own


def cuts_of(labels: Bools, scores: Floats) -> Floats:
    """Each rule's cut for each label, rules x labels."""
    rising = np.sort(scores, axis=None)
    cuts = np.full((len(RULES), labels.shape[1]), _best_for_f1(rising, scores[labels]))
    for label in np.flatnonzero(labels.sum(axis=0) >= _LEAST_POSITIVES):
        own = scores[:, label]
        cuts[1, label] = _best_for_f1(np.sort(own), own[labels[:, label]])
    # Tied scores go in or out together, whichever comes nearer to the true number of labels.
    place = min(len(rising) - labels.sum(), len(rising) - 1)
    edges = [int(np.searchsorted(rising, rising[place], side)) for side in ("left", "right")]
    cuts[2] = _below(rising, min(edges, key=lambda at: abs(len(rising) - at - labels.sum())))
    return cuts


def applied(
    rule: str | float | None, cuts: Floats | None, scores: Floats | None, own: Bools | None
) -> Outputs:
    """The scores as they are, and the sets under the rule; or with no rule, the method's `own`."""
    if rule is None or scores is None:
        return scores, own
    return scores, scores > cut_for(rule, cuts)


def cut_for(rule: str | float, cuts: Floats | None) -> Floats | float:
    if not isinstance(rule, str):
        return rule
    assert cuts is not None
    return cuts[RULES.index(rule)]


def _best_for_f1(rising: Floats, true_scores: Floats) -> float:
    """The best cut lies just below a true score, so only those are tried."""
    if not len(true_scores):
        return _below(rising, len(rising))
    true = np.sort(true_scores)
    places = np.searchsorted(rising, true)
    right = len(true) - np.searchsorted(true, true)
    return _below(rising, places[np.argmax(right / (len(true) + len(rising) - places))])


def _below(rising: Floats, place: int) -> float:
    """A cut that keeps the scores from `place` on."""
    if place == len(rising):
        return float(rising[-1])
    if place == 0:
        return float(np.nextafter(rising[0], -np.inf))
    middle = rising[place - 1] / 2 + rising[place] / 2
    return float(middle if middle < rising[place] else rising[place - 1])
