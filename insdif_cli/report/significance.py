"""Paired tests between two learners."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.special and scipy.stats on first use

from insdif_cli.arrays import Floats
from insdif_cli.errors import InputError, suggest

TEST_TITLES = {
    "paired-t": "paired t-test",
    "corrected-t": "corrected t-test",
    "wilcoxon": "Wilcoxon signed-rank test",
}
TOO_FEW = "too few pairs"
DECIMALS = 12  # beyond these, a difference is rounding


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
        """The test on one data set's splits, which share most of their training rows."""
        return self.test or "corrected-t"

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


def paired_test(test: str, gains: Floats, test_to_train: float = 0.0) -> Difference:
    """Run a two-sided test on two or more paired differences."""
    gains = gains.round(DECIMALS)
    if not gains.any():
        return Difference(1.0, 0.0)
    if test == "wilcoxon":
        return _wilcoxon(gains)
    # Nadeau and Bengio widen the variance, because folds share their training data.
    factor = 1 / len(gains) + (test_to_train if test == "corrected-t" else 0)
    error = math.sqrt(gains.var(ddof=1) * factor)
    t = abs(gains.mean()) / error if error else math.inf
    return Difference(float(2 * scipy.special.stdtr(len(gains) - 1, -t)), gains.mean())


def _wilcoxon(gains: Floats) -> Difference:
    """As Demšar (2006) has it, the ranks of ties are split between the sides, less an odd one."""
    ties = np.flatnonzero(gains == 0)
    n_differing = len(gains) - len(ties)
    if len(ties) % 2:
        gains = np.delete(gains, ties[0])
    lead = scipy.stats.rankdata(np.abs(gains)) @ np.sign(gains)
    p_value = scipy.stats.wilcoxon(gains, zero_method="zsplit").pvalue if len(gains) > 1 else 1
    return Difference(float(p_value), lead, least_p=2.0 ** (1 - n_differing))


def holm(p_values: list[float]) -> list[float]:
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()
