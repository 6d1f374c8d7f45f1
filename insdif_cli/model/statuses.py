"""Which labels a model applies, by the one test of whether a label is learnt."""

from typing import Any

import numpy as np
import scipy  # loads scipy.stats on first use

from insdif_cli.arrays import Bools, Labels, Matrix
from insdif_cli.metrics.outputs import Scores, Sets

AUTOMATIC, FREQUENT, SUGGEST, UNLEARNED = STATUSES = "automatic", "frequent", "suggest", "unlearned"
_LEVEL = 0.05


def beats_chance(hits: Any, n_chosen: Any, n_true: Any, n_rows: int, n_tries: Any = 1) -> Bools:
    """Whether the chosen rows hold more positives than random ones, by the hypergeometric test.

    Rows that were the best of `n_tries` choices must pass at a level that much lower.
    """
    p_values = np.ones(len(hits))
    # The tail takes a sum for each label, and most of very many labels have no hit.
    at = np.flatnonzero(hits)
    p_values[at] = scipy.stats.hypergeom.sf(hits[at] - 1, n_rows, n_true[at], n_chosen[at])
    return p_values * n_tries < _LEVEL


def is_worth_applying(labels: Labels, chosen: Matrix) -> Bools:
    """Whether each label is automatic or frequent, given its out-of-fold applications."""
    is_automatic, raises_f1 = _merits_of(labels, chosen)
    return is_automatic | raises_f1


def statuses_of(labels: Labels, scores: Any, chosen: Any, is_applied: Bools | None = None) -> Any:
    """`chosen` are the out-of-fold applications, or None for a model that only ranks.

    `is_applied` says which labels have a threshold, where a rule has decided that already.
    """
    is_automatic = is_frequent = ranks_well = np.zeros(labels.shape[1], bool)
    if chosen is not None:
        is_automatic, raises_f1 = _merits_of(labels, chosen)
        is_frequent = raises_f1
        if is_applied is not None:
            is_automatic = is_automatic & is_applied
            is_frequent = is_applied
    if scores is not None:
        ranks_well = _ranks_well(labels, scores)
    conditions = [is_automatic, is_frequent, ranks_well]
    return np.select(conditions, [AUTOMATIC, FREQUENT, SUGGEST], UNLEARNED)


def _merits_of(labels: Labels, chosen: Matrix) -> tuple[Bools, Bools]:
    """Return whether each label's applications beat chance, and whether they raise micro F1."""
    hits, n_true, n_chosen = Sets(labels, chosen).by_label
    half_f1 = hits.sum() / max(1, n_true.sum() + n_chosen.sum())
    raises_f1 = (hits > 0) & (hits >= half_f1 * n_chosen)
    return beats_chance(hits, n_chosen, n_true, labels.shape[0]), raises_f1


def _ranks_well(labels: Labels, scores: Matrix) -> Bools:
    """Put to the same test the rows down to each label's middle positive, in order of score."""
    ranks = Scores(labels, scores).by_label
    middle = np.flatnonzero(ranks.place == ranks.sizes[ranks.row] // 2)
    owners = ranks.row[middle]
    ranks_well = np.zeros(labels.shape[1], bool)
    ranks_well[owners] = beats_chance(
        ranks.true_rank[middle], ranks.rank[middle], ranks.sizes[owners], ranks.width
    )
    return ranks_well
