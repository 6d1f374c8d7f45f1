"""Which labels a model applies, by the one test of whether a label is learnt."""

from typing import Any

import numpy as np
import scipy  # loads scipy.stats on first use

from insdif_cli.arrays import Bools, Labels, Matrix
from insdif_cli.metrics.outputs import Scores, Sets

STATUSES = "automatic", "frequent", "rare", "suggest", "unlearned"
AUTOMATIC, FREQUENT, RARE, SUGGEST, UNLEARNED = STATUSES
APPLIED = AUTOMATIC, FREQUENT, RARE
_FEW = 5  # applications, below which a label is rare; and the hits that all those need together
_LEVEL = 0.05


def beats_chance(hits: Any, n_chosen: Any, n_true: Any, n_rows: Any, n_tries: Any = 1) -> Bools:
    """Whether the chosen rows hold more positives than random ones, by the hypergeometric test.

    Rows that were the best of `n_tries` choices must pass at a level that much lower.
    """
    p_values = np.ones(len(hits))
    # The tail takes a sum for each label, and most of very many labels have no hit.
    at = np.flatnonzero(hits)
    n_rows = np.broadcast_to(n_rows, len(hits))
    p_values[at] = scipy.stats.hypergeom.sf(hits[at] - 1, n_rows[at], n_true[at], n_chosen[at])
    return p_values * n_tries < _LEVEL


def is_worth_applying(
    labels: Labels, chosen: Matrix, observed: Bools | None = None, pools_rare: bool = False
) -> Bools:
    """Whether each label is to be applied, given its out-of-fold applications.

    A label with few applications can pass no test alone, so those may be judged together.
    """
    sets = Sets(labels, chosen, observed)
    hits, _, n_chosen = sets.by_label
    is_worth = _beats_chance(sets) | _raises_f1(sets, hits, n_chosen)
    is_rare = n_chosen < _FEW
    pooled = hits[is_rare].sum(), n_chosen[is_rare].sum()
    if pools_rare and pooled[0] >= _FEW and _raises_f1(sets, *pooled):
        return is_worth | is_rare & (sets.n_known > 0)
    return is_worth


def statuses_of(
    labels: Labels,
    scores: Any,
    chosen: Any,
    observed: Bools | None = None,
    is_applied: Bools | None = None,
    pools_rare: bool = False,
) -> Any:
    """`chosen` are the out-of-fold applications, or None for a model that only ranks.

    `is_applied` says which labels have a threshold, where a rule has decided that already.
    """
    is_automatic = is_rare = is_frequent = ranks_well = np.zeros(labels.shape[1], bool)
    if chosen is not None:
        sets = Sets(labels, chosen, observed)
        hits, _, n_chosen = sets.by_label
        is_automatic = _beats_chance(sets)
        is_frequent = _raises_f1(sets, hits, n_chosen)
        if is_applied is not None:
            is_automatic = is_automatic & is_applied
            is_rare = is_applied & (n_chosen < _FEW) & pools_rare
            is_frequent = is_applied
    if scores is not None:
        ranks_well = _ranks_well(Scores(labels, scores, observed))
    conditions = [is_automatic, is_rare, is_frequent, ranks_well]
    return np.select(conditions, [AUTOMATIC, RARE, FREQUENT, SUGGEST], UNLEARNED)


def _beats_chance(sets: Sets) -> Bools:
    hits, n_true, n_chosen = sets.by_label
    return beats_chance(hits, n_chosen, n_true, sets.n_known)


def _raises_f1(sets: Sets, hits: Any, n_chosen: Any) -> Any:
    """Applications raise the micro F1 if their precision is at least half of it."""
    all_hits, all_true, all_chosen = np.sum(sets.by_label, axis=1)
    return (hits > 0) & (hits >= all_hits / max(1, all_true + all_chosen) * n_chosen)


def _ranks_well(scores: Scores) -> Bools:
    """Put to the same test the rows down to each label's middle positive, in order of score."""
    ranks = scores.by_label
    middle = np.flatnonzero(ranks.place == ranks.sizes[ranks.row] // 2)
    owners = ranks.row[middle]
    ranks_well = np.zeros(len(ranks.sizes), bool)
    ranks_well[owners] = beats_chance(
        ranks.true_rank[middle], ranks.rank[middle], ranks.sizes[owners], ranks.width[owners]
    )
    return ranks_well
