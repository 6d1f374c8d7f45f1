"""What every selector shares, and the one that ranks at random."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from insdif_cli.arrays import Bools, Indices, Matrix, as_labels, checked_keep, n_kept
from insdif_cli.errors import InputError


@dataclass(eq=False, repr=False)
class Selector(SelectorMixin, BaseEstimator):
    keep: float | None = None

    accepts_sparse = True

    def fit(self, X: Any, y: Any) -> Self:
        """Rank the features.

        Args:
            X: an array or a sparse matrix, shape (examples, features).
            y: 0/1 or -1/+1, shape (examples, labels).
        """
        features = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        labels = as_labels(y)
        if len(labels) != features.shape[0]:
            raise InputError(f"X has {features.shape[0]} rows, but y has {len(labels)}.")
        self.n_kept_ = features.shape[1]
        if self.keep is not None:
            self.n_kept_ = n_kept(checked_keep(self.keep), features.shape[1])
        self.order_ = self._order(features, labels)
        return self

    @abstractmethod
    def _order(self, features: Matrix, labels: Bools) -> Indices:
        """Return at least the best `n_kept_` features, the best first."""

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.order_[: self.n_kept_])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags


@dataclass(eq=False, repr=False)
class RandomOrder(Selector):
    """The features in a random order, which a selector must beat to be of use.

    Args:
        keep: a share of the features below 1, or a count; by default all.
        random_state: the seed; a run passes its own.

    Attributes:
        order_: the features' numbers, the best first.
    """

    _: KW_ONLY
    random_state: Any = None

    def _order(self, features: Matrix, labels: Bools) -> Indices:
        return check_random_state(self.random_state).permutation(features.shape[1])
