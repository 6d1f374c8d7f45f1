"""Paired tests between two learners."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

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
_MOST_EXACT_CELLS = 10_000_000  # which is about 200 pairs, where the normal curve is as good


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

    @classmethod
    def of(cls, asked: Mapping[str, Any]) -> Self:
        """Take the arguments of `compare`, or a config's `report`."""
        given = {name: asked.get(name) for name in ("test", "alpha", "holm")}
        values: dict[str, Any] = {name: each for name, each in given.items() if each is not None}
        return cls(**values)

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
        """The pairs that Wilcoxon's test needs, since n of them give p no less than 2 / 2^n."""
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
    ranks = scipy.stats.rankdata(np.abs(gains))
    lead = float(ranks @ np.sign(gains))
    p_value = _chance_of_a_lead(ranks[gains != 0], abs(lead))
    return Difference(p_value, lead, least_p=2.0 ** (1 - n_differing))


def _chance_of_a_lead(ranks: Floats, lead: float) -> float:
    """Return the chance that either side leads by this much, if each rank gets a random sign.

    SciPy's p is approximate as soon as there are ties and over 13 pairs.
    """
    steps = np.rint(2 * ranks).astype(int)  # ranks are whole or halves
    total = int(steps.sum())
    if len(steps) * total > _MOST_EXACT_CELLS:
        return float(2 * scipy.special.ndtr(-lead / math.sqrt(ranks @ ranks)))
    chances = np.zeros(total + 1)  # of each sum of the positive steps
    chances[0] = 1
    for step in steps:
        chances[step:] += chances[:-step].copy()
        chances /= 2
    leads = np.abs(np.arange(total + 1) - total / 2)
    return min(float(chances[leads >= lead].sum()), 1.0)


def holm(p_values: list[float]) -> list[float]:
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()
