"""INSDIF's two stages as estimators of their own, so that either can be replaced."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from insdif_cli.arrays import Bools, Floats, dense, sparse_labels
from insdif_cli.errors import InputError
from insdif_cli.learners._core.memory import require_memory
from insdif_cli.learners._core.validation import Count, Seed, Share, check_values
from insdif_cli.learners._geometry import least_squares
from insdif_cli.learners._geometry.bags import ExplicitBags, label_prototypes, neighbour_bags
from insdif_cli.learners._geometry.distances import Points, map_distances
from insdif_cli.learners._geometry.medoids import k_medoids, medoid_count
from insdif_cli.learners.base import classes_for, multi_label_tags, signed, usual_score


@dataclass(eq=False, repr=False)
class InstanceDifferentiation(TransformerMixin, BaseEstimator):
    """INSDIF's first stage. It turns each example into a bag, with an instance for each label.

    `transform` returns a list of bags, each an array of shape (instances, features).

    Example:
        >>> from insdif_cli.learners import InstanceDifferentiation
        >>> stage = InstanceDifferentiation().fit([[0.0], [2.0]], [[1, 0], [0, 1]])
        >>> stage.transform([[3.0]])[0].tolist()
        [[3.0], [1.0]]

    Args:
        bags: what an instance is measured from: a label's mean, or that of its nearest examples.
        n_neighbors: neighbours per label, for neighbour bags.

    Attributes:
        prototypes_: the mean of each label that has an example, shape (labels, features).
    """

    bags: Literal["prototypes", "neighbours"] = "prototypes"
    _: KW_ONLY
    n_neighbors: Count = 10

    def fit(self, X: Any, y: Any) -> Self:
        check_values(type(self).__name__, self, self.get_params())
        points = self._points(X, reset=True)
        labels = _labels_for(len(points), y)
        self.prototypes_ = label_prototypes(points, labels)
        if self.bags == "neighbours":
            self.training_rows_ = points.rows.copy()
            self.training_labels_ = labels
        return self

    def transform(self, X: Any) -> list[Floats]:
        check_is_fitted(self)
        points = self._points(X, reset=False)
        if self.bags == "neighbours":
            return self._neighbour_bags(points, Points(self.training_rows_))
        what = f"Holding {len(points):,} bags"
        require_memory(8 * len(points) * self.prototypes_.size, what, "Use InsDif.")
        return list(points.rows[:, None] - self.prototypes_)

    def fit_transform(self, X: Any, y: Any = None) -> list[Floats]:
        """Return the training bags. No example is its own neighbour, which would leak its label."""
        self.fit(X, y)
        if self.bags != "neighbours":
            return self.transform(X)
        training = Points(self.training_rows_)
        return self._neighbour_bags(training, training)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Bags are no table, so they stay a list whatever the pipeline's other steps give."""
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags

    def _points(self, X: Any, reset: bool) -> Points:
        return Points(dense(validate_data(self, X, reset=reset, accept_sparse="csr", dtype=float)))

    def _neighbour_bags(self, points: Points, training: Points) -> list[Floats]:
        bags = neighbour_bags(points, training, self.training_labels_, self.n_neighbors, False)
        return bags.as_arrays()


@dataclass(eq=False, repr=False)
class TwoLevelMIML(ClassifierMixin, BaseEstimator):
    """INSDIF's second stage, a multi-instance multi-label learner: k-medoids, then least squares.

    X is a list of bags of any sizes, each an array of shape (instances, features).

    Example:
        >>> from insdif_cli.learners import TwoLevelMIML
        >>> bags = [[[0.0], [1.0]], [[8.0], [9.0], [7.0]]]
        >>> learner = TwoLevelMIML(ratio=1).fit(bags, [[1, 0], [0, 1]])
        >>> learner.predict([[[8.5]]]).tolist()
        [[0, 1]]

    Args:
        ratio: medoids as a share of the training bags.
        n_medoids: a fixed number of medoids, in place of ratio.
        distance: the distance between bags.
        random_state: the seed.

    Attributes:
        medoid_indices_: the training bags chosen as medoids, shape (medoids,).
        weights_: the paper's W, shape (medoids, labels).
    """

    ratio: Share = 0.2
    _: KW_ONLY
    n_medoids: Count | None = None
    distance: Literal["hausdorff", "average"] = "hausdorff"
    random_state: Seed = None

    def fit(self, X: Sequence[Any], y: Any) -> Self:
        check_values(type(self).__name__, self, self.get_params())
        arrays = _checked_bags(X, None)
        labels = _labels_for(len(arrays), y)
        count = medoid_count(len(arrays), self.ratio, self.n_medoids)
        if count > len(arrays):
            raise InputError(f"n_medoids is {count}, but there are only {len(arrays)} bags.")
        least_squares.check_memory(count)
        self.n_features_in_ = arrays[0].shape[1]
        self.classes_ = classes_for(labels.shape[1])
        self.centre_ = np.mean([bag.mean(axis=0) for bag in arrays], axis=0)
        bags = self._centred(arrays)
        self.medoid_indices_ = k_medoids(bags, count, check_random_state(self.random_state))
        self.medoids_ = bags[self.medoid_indices_]
        self.weights_ = least_squares.distance_weights(bags, self.medoid_indices_, signed(labels))
        return self

    def decision_function(self, X: Sequence[Any]) -> Floats:
        """Return the scores, shape (bags, labels)."""
        check_is_fitted(self)
        bags = self._centred(_checked_bags(X, self.n_features_in_))
        blocks = map_distances(lambda _, phi: phi @ self.weights_, bags, self.medoids_)
        return np.vstack(list(blocks))

    def predict(self, X: Sequence[Any]) -> NDArray[Any]:
        """Return the labels that score above 0, as 0/1."""
        return (self.decision_function(X) > 0).astype(int)

    def score(self, X: Sequence[Any], y: Any) -> float:
        """Return the average precision."""
        return usual_score(y, self.decision_function(X))

    def _centred(self, arrays: list[Floats]) -> ExplicitBags:
        sizes = np.array([len(bag) for bag in arrays])
        return ExplicitBags(np.vstack(arrays) - self.centre_, sizes, self.distance == "average")

    def __sklearn_tags__(self) -> Any:
        return multi_label_tags(super().__sklearn_tags__())


def _checked_bags(bags: Sequence[Any], width: int | None) -> list[Floats]:
    arrays = []
    for at, bag in enumerate(bags):
        if np.ndim(bag) != 2:
            raise InputError(
                f"Bag {at} has the shape {np.shape(bag)}, and not (instances, features). To make "
                "bags from a table, use InstanceDifferentiation."
            )
        try:
            array = dense(check_array(bag, accept_sparse="csr", dtype=float))
        except ValueError as error:
            raise InputError(f"Bag {at}: {error}") from error
        width = width or array.shape[1]
        if array.shape[1] != width:
            raise InputError(f"Bag {at} has {array.shape[1]} features, and not {width}.")
        arrays.append(array)
    if not arrays:
        raise InputError("There are no bags.")
    return arrays


def _labels_for(count: int, y: Any) -> Bools:
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.")
    labels = sparse_labels(y).toarray()
    if len(labels) != count:
        raise InputError(f"X has {count} examples, but y has {len(labels)}.")
    return labels
