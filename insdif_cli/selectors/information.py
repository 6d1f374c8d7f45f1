"""Selectors by mutual information, which take the feature of the highest merit, one at a time.

I is mutual information, H entropy, f a feature, s one that is chosen, and l and m labels. Each
feature is cut into three bins of equal width over its training range.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices, Matrix
from insdif_cli.selectors._bins import Bins
from insdif_cli.selectors.base import Selector

_DECIMALS = 10  # beyond these, merits differ by rounding, and the earlier feature wins


class _Greedy(Selector):
    def _order(self, features: Matrix, labels: Bools) -> Indices:
        bins = Bins(features, labels)
        chosen: list[int] = []
        merits = self._merits(bins, chosen)
        is_open = ~bins.is_constant
        while len(chosen) < self.n_kept_ and is_open.any():
            best = int(np.argmax(np.where(is_open, next(merits).round(_DECIMALS), -np.inf)))
            chosen.append(best)
            is_open[best] = False
        return np.array([*chosen, *np.flatnonzero(bins.is_constant)][: self.n_kept_], np.intp)

    @abstractmethod
    def _merits(self, bins: Bins, chosen: list[int]) -> Iterator[Floats]:
        """Yield every feature's merit. After each yield, `chosen` has one more."""


@dataclass(eq=False, repr=False)
class SCLS(_Greedy):
    """Lee and Kim's scalable criterion for large label sets (2017).

    The merit is R(f) - Σ_s I(f; s) R(f) / H(f), where R(f) = Σ_l I(f; l).

    Example:
        >>> from insdif_cli import load_dataset
        >>> from insdif_cli.selectors import SCLS
        >>> data = load_dataset("yeast")
        >>> SCLS(keep=0.1).fit_transform(data.features, data.labels).shape
        (2417, 10)

    Args:
        keep: a share of the features below 1, or a count; by default all.

    Attributes:
        order_: the kept features' numbers, the best first.
    """

    def _merits(self, bins: Bins, chosen: list[int]) -> Iterator[Floats]:
        own = bins.entropy(_whole(bins))
        relevance = _relevance(bins)
        redundancy = np.zeros(bins.width)
        while True:
            yield relevance - redundancy * relevance / np.where(bins.is_constant, 1, own)
            redundancy += _information(bins, own, bins.parts_by(chosen[-1]))


@dataclass(eq=False, repr=False)
class D2F(_Greedy):
    """Lee and Kim's criterion of interaction information (2015).

    The merit is Σ_l I(f; l) - Σ_s Σ_l (I(f; s) - I(f; s | l)).

    Args:
        keep: a share of the features below 1, or a count; by default all.

    Attributes:
        order_: the kept features' numbers, the best first.
    """

    def _merits(self, bins: Bins, chosen: list[int]) -> Iterator[Floats]:
        whole = _whole(bins)
        own = bins.entropy(whole)
        given_labels = bins.entropy_with_labels(whole) - bins.entropy_of_labels(whole)
        merits = _relevance(bins)
        while True:
            yield merits
            parts = bins.parts_by(chosen[-1])
            given_both = bins.entropy_with_labels(parts) - bins.entropy_of_labels(parts)
            plain = bins.labels.shape[1] * _information(bins, own, parts)
            # I(f; s | l) is H(f | l) - H(f | s, l).
            merits = merits - (plain - (given_labels - given_both))


@dataclass(eq=False, repr=False)
class LRFS(_Greedy):
    """Zhang, Liu and Gao's selection by label redundancy (2019).

    The merit is Σ_l Σ_m I(f; l | m), less the mean of I(f; s).

    Args:
        keep: a share of the features below 1, or a count; by default all.

    Attributes:
        order_: the kept features' numbers, the best first.
    """

    def _merits(self, bins: Bins, chosen: list[int]) -> Iterator[Floats]:
        own = bins.entropy(_whole(bins))
        relevance = np.zeros(bins.width)
        for label in bins.labels.T:
            relevance += _relevance(bins, given=[label, ~label])
        redundancy = np.zeros(bins.width)
        while True:
            yield relevance - redundancy / max(len(chosen), 1)
            redundancy += _information(bins, own, bins.parts_by(chosen[-1]))


def _whole(bins: Bins) -> list[Bools]:
    return [np.ones(bins.n_rows, bool)]


def _information(bins: Bins, own: Floats, parts: list[Bools]) -> Floats:
    """Return I(f; Z), where `own` is H(f)."""
    return own + bins.entropy_of(parts) - bins.entropy(parts)


def _relevance(bins: Bins, given: list[Bools] | None = None) -> Floats:
    """Return Σ_l I(f; l | Z), which is the sum of H(f | Z) - H(f | Z, l)."""
    parts = given or _whole(bins)
    without_labels = bins.entropy(parts) - bins.entropy_of(parts)
    with_labels = bins.entropy_with_labels(parts) - bins.entropy_of_labels(parts)
    return bins.labels.shape[1] * without_labels - with_labels
