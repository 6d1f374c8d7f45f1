"""Paired tests between two learners, and Friedman's test among several."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # loads scipy.special and scipy.stats on first use

from insdif_cli.arrays import Floats
from insdif_cli.errors import InputError, suggest

TEST_TITLES = {
    "paired-t": "paired t-test",
    "corrected-t": "corrected t-test",
    "wilcoxon": "Wilcoxon signed-rank test",
}
TOO_FEW = "too few pairs"
_DECIMALS = 12  # beyond these, a difference is rounding


@dataclass(frozen=True)
class Testing:
    test: str | None = None  # by default, `within` and `across` choose
    alpha: float = 0.05
    holm: bool = False

    def __post_init__(self) -> None:
        if self.test is not None and self.test not in TEST_TITLES:
            raise InputError(f"Unknown test {self.test!r}. {suggest(self.test, TEST_TITLES)}")
        if not 0 < self.alpha < 1:
            raise InputError(f"--alpha must be between 0 and 1, not {self.alpha}.")

    @property
    def within(self) -> str:
        """The test on one data set's splits."""
        return self.test or "paired-t"

    @property
    def across(self) -> str:
        """The test on the means of several data sets.

        Their scales differ, which a t-test cannot bear (Demšar 2006). They share no training data,
        so there is nothing to correct for.
        """
        return "paired-t" if self.test == "corrected-t" else self.test or "wilcoxon"

    @property
    def least_pairs(self) -> int:
        """That Wilcoxon's test needs, since n of them give p no less than 2 / 2^n."""
        return math.floor(math.log2(2 / self.alpha)) + 1


class Difference(NamedTuple):
    p_value: float
    direction: float  # positive where the first learner leads
    least_p: float = 0.0  # that so many pairs could give

    def outcome(self, p_value: float, alpha: float) -> str:
        """`p_value` is its own, or an adjusted one."""
        if self.least_p >= alpha:
            return TOO_FEW
        return "level" if p_value >= alpha else "better" if self.direction > 0 else "worse"


class Friedman(NamedTuple):
    ranks: dict[str, float]  # each learner's mean rank; 1 is best
    statistic: float
    p_value: float
    critical_difference: float  # Nemenyi's, between any two
    control_difference: float  # Bonferroni and Dunn's, from one chosen beforehand
    n_datasets: int
    f_statistic: float | None  # Iman and Davenport's. None, for infinite, if all rankings agree.
    f_critical: float


def paired_test(test: str, gains: Floats, test_to_train: float = 0.0) -> Difference:
    """Run a two-sided test on two or more paired differences."""
    gains = gains.round(_DECIMALS)
    if not gains.any():
        return Difference(1.0, 0.0)
    if test == "wilcoxon":
        return _wilcoxon(gains[gains != 0])
    # Nadeau and Bengio widen the variance, because folds share their training data.
    factor = 1 / len(gains) + (test_to_train if test == "corrected-t" else 0)
    error = math.sqrt(gains.var(ddof=1) * factor)
    t = abs(gains.mean()) / error if error else math.inf
    return Difference(float(2 * scipy.special.stdtr(len(gains) - 1, -t)), gains.mean())


def _wilcoxon(gains: Floats) -> Difference:
    lead = scipy.stats.rankdata(np.abs(gains)) @ np.sign(gains)
    p_value = scipy.stats.wilcoxon(gains).pvalue if len(gains) > 1 else 1
    return Difference(float(p_value), lead, least_p=2.0 ** (1 - len(gains)))


def holm(p_values: list[float]) -> list[float]:
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()


def friedman(merits: pd.DataFrame, alpha: float) -> Friedman:
    """`merits` is data sets x learners, more being better. Ties are corrected for."""
    n_sets, count = merits.shape
    ranks = merits.round(_DECIMALS).rank(axis=1, ascending=False).to_numpy()
    deviations = ranks - (count + 1) / 2
    spread = np.square(deviations).sum()
    statistic = (count - 1) * np.square(deviations.sum(axis=0)).sum() / spread if spread else 0.0
    error = math.sqrt(count * (count + 1) / (6 * n_sets))
    slack = n_sets * (count - 1) - statistic
    degrees = count - 1, (count - 1) * (n_sets - 1)
    return Friedman(
        dict(zip(merits.columns, ranks.mean(axis=0).tolist(), strict=True)),
        float(statistic),
        float(scipy.special.chdtrc(count - 1, statistic)),
        _nemenyi(alpha, count) * error,
        float(-scipy.special.ndtri(alpha / (2 * (count - 1)))) * error,
        n_sets,
        float((n_sets - 1) * statistic / slack) if round(slack, 9) > 0 else None,
        float(scipy.special.fdtri(*degrees, 1 - alpha)),
    )


@cache
def _nemenyi(alpha: float, count: int) -> float:
    return float(scipy.stats.studentized_range.ppf(1 - alpha, count, np.inf)) / math.sqrt(2)
