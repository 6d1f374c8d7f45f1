"""Friedman's test among several methods on several data sets, and its critical differences."""

import math
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # loads scipy.special and scipy.stats on first use

from insdif_cli.analysis.significance import DECIMALS
from insdif_cli.arrays import Floats

# Above both, the statistic is near enough to χ² (Demšar 2006).
_FEW_SETS = 10
_FEW_METHODS = 5
_MOST_STATES = 50_000  # in one step of the exact distribution
_SHUFFLES = 20_000


class Friedman(NamedTuple):
    ranks: dict[str, float]  # each learner's mean rank; 1 is best
    statistic: float
    p_value: float
    critical_difference: float  # Nemenyi's, between any two
    control_difference: float  # Bonferroni and Dunn's, from one chosen beforehand
    n_datasets: int
    f_statistic: float | None  # Iman and Davenport's. None, for infinite, if all rankings agree.
    f_critical: float
    p_method: str  # exact, permutation or chi-square
    rejects: bool  # that the methods are equal. Only then may two ranks be said to differ.


def friedman(merits: pd.DataFrame, alpha: float) -> Friedman:
    """`merits` is data sets x learners, more being better. Ties are corrected for."""
    n_sets, count = merits.shape
    ranks = merits.round(DECIMALS).rank(axis=1, ascending=False).to_numpy()
    deviations = ranks - (count + 1) / 2
    spread = np.square(deviations).sum()
    statistic = (count - 1) * _agreement(deviations.sum(axis=0)) / spread if spread else 0.0
    if n_sets > _FEW_SETS and count > _FEW_METHODS:
        p_value = float(scipy.special.chdtrc(count - 1, statistic))
        p_method = "chi-square"
    elif (exact := _exact_p(deviations)) is not None:
        p_value = exact
        p_method = "exact"
    else:
        p_value = _p_by_shuffling(deviations)
        p_method = "permutation"

    error = math.sqrt(count * (count + 1) / (6 * n_sets))
    slack = n_sets * (count - 1) - statistic
    degrees = count - 1, (count - 1) * (n_sets - 1)
    return Friedman(
        ranks=dict(zip(merits.columns, ranks.mean(axis=0).tolist(), strict=True)),
        statistic=float(statistic),
        p_value=p_value,
        critical_difference=_nemenyi(alpha, count) * error,
        control_difference=float(-scipy.special.ndtri(alpha / (2 * (count - 1)))) * error,
        n_datasets=n_sets,
        f_statistic=float((n_sets - 1) * statistic / slack) if round(slack, 9) > 0 else None,
        f_critical=float(scipy.special.fdtri(*degrees, 1 - alpha)),
        p_method=p_method,
        rejects=p_value < alpha,
    )


def _agreement(sums: Floats) -> Floats:
    """The statistic rises with this. Ranks are whole or halves, so it has no rounding."""
    return np.square(sums).sum(axis=-1)


def _exact_p(deviations: Floats) -> float | None:
    """Try every order of each data set's ranks. Return None where those are too many.

    The statistic does not depend on which method has which sum of ranks, so only the sorted sums
    and their probabilities are carried from one data set to the next.
    """
    count = deviations.shape[1]
    sums = deviations[:1]
    chances = np.ones(1)
    for row in deviations[1:]:
        if len(sums) * math.factorial(count) > _MOST_STATES:
            return None
        orders = np.array(list(permutations(row)))
        reached = np.sort(sums[:, None] + orders).reshape(-1, count)
        states = pd.Series(np.repeat(chances / len(orders), len(orders)))
        merged = states.groupby(list(reached.T)).sum()
        sums = merged.index.to_frame().to_numpy()
        chances = merged.to_numpy()
    is_as_extreme = _agreement(sums) >= _agreement(deviations.sum(axis=0))
    return float(chances[is_as_extreme].sum() / chances.sum())


def _p_by_shuffling(deviations: Floats) -> float:
    """The ranks are sorted first, so that the order of the methods and sets does not matter."""
    rng = np.random.default_rng(0)
    sums = np.zeros((_SHUFFLES, deviations.shape[1]))
    for row in sorted(np.sort(deviations).tolist()):
        sums += rng.permuted(np.tile(row, (_SHUFFLES, 1)), axis=1)
    n_as_extreme = np.count_nonzero(_agreement(sums) >= _agreement(deviations.sum(axis=0)))
    return float((n_as_extreme + 1) / (_SHUFFLES + 1))


@cache
def _nemenyi(alpha: float, count: int) -> float:
    return float(scipy.stats.studentized_range.ppf(1 - alpha, count, np.inf)) / math.sqrt(2)
