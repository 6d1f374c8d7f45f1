import math
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Matrix
from insdif_cli.errors import InputError
from insdif_cli.learners._core.memory import Size
from insdif_cli.learners._core.validation import (
    Count,
    Seed,
    Share,
)
from insdif_cli.learners._geometry import least_squares
from insdif_cli.learners._geometry.bags import (
    ExplicitBags,
    PrototypeBags,
    label_prototypes,
    neighbour_bags,
)
from insdif_cli.learners._geometry.distances import (
    Points,
    Space,
    centre_of,
    centred,
    map_distances,
)
from insdif_cli.learners._geometry.medoids import k_medoids, medoid_count
from insdif_cli.learners.base import Classifier, signed


@dataclass(eq=False, repr=False)
class InsDif(Classifier):
    """INSDIF: multi-label learning by instance differentiation (Zhang & Zhou 2007).

    The numbered comments are the seven steps of the paper's Figure 2.

    Example:
        >>> from insdif_cli import load_dataset
        >>> from insdif_cli.learners import InsDif
        >>> data = load_dataset("yeast")
        >>> learner = InsDif(ratio=0.1, random_state=0).fit(data.features[:500], data.labels[:500])
        >>> learner.predict(data.features[500:]).shape
        (1917, 14)

    Args:
        ratio: medoids as a share of the training examples.
        n_medoids: a fixed number of medoids, in place of ratio.
        bags: what an instance is measured from.
        distance: the distance between bags.
        n_neighbors: neighbours per label, for neighbour bags.
        random_state: the seed; a run passes its own.

    Attributes:
        medoid_indices_: the training rows chosen as medoids, shape (medoids,).
        weights_: the paper's W, shape (medoids, labels).
    """

    ratio: Share = 0.2
    _: KW_ONLY
    n_medoids: Count | None = None
    bags: Literal["prototypes", "neighbours"] = "prototypes"
    distance: Literal["hausdorff", "average"] = "hausdorff"
    n_neighbors: Count = 10
    random_state: Seed = None

    _title = "INSDIF"
    _description = "is a linear model on distances to medoids"
    _stated_params = ("ratio",)
    _dense_from = 0.1
    _bytes_per_cell = 12

    def _fit(self, features: Matrix, labels: Bools) -> None:
        count = medoid_count(len(labels), self.ratio, self.n_medoids)
        if count > len(labels):
            raise InputError(f"n_medoids is {count}, but there are only {len(labels)} examples.")
        least_squares.check_memory(count)
        self.centre_ = centre_of(features)
        points = centred(features, self.centre_)

        # 1. Find what each label's instances are measured from.
        if self.bags == "neighbours":
            self.training_rows_ = points.rows
            self.training_labels_ = labels.copy()
        elif self.distance == "average":
            self.prototypes_ = label_prototypes(points, labels)
        # 2. Turn each example into a bag.
        bags = self._bags(points, training=True)
        # 3, 4. Cluster the bags, and take each group's medoid.
        self.medoid_indices_ = k_medoids(bags, count, check_random_state(self.random_state))
        medoids = bags[self.medoid_indices_]
        if isinstance(medoids, ExplicitBags):
            self.medoid_instances_ = medoids.instances
            self.medoid_sizes_ = medoids.sizes
        else:
            self.medoid_rows_ = points.rows[self.medoid_indices_]
        # 5. Fit the weights from distances to labels by least squares.
        self.weights_ = least_squares.distance_weights(bags, self.medoid_indices_, signed(labels))

    def _scores(self, features: Matrix) -> Floats:
        # 6. Turn each test example into a bag.
        bags = self._bags(centred(features, self.centre_))
        # 7. Weigh its distances to the medoids. The labels that score above 0 are predicted.
        blocks = map_distances(lambda _, phi: phi @ self.weights_, bags, self._medoids())
        return np.vstack(list(blocks))

    def _bags(self, points: Points, training: bool = False) -> Space:
        average = self.distance == "average"
        if self.bags == "neighbours":
            pool = points if training else Points(self.training_rows_)
            return neighbour_bags(points, pool, self.training_labels_, self.n_neighbors, average)
        if average:
            return PrototypeBags.of(points, self.prototypes_)
        # The paper's bags cancel: H(B(x), B(z)) = |x - z| for any prototypes (docs/methods.md).
        return points

    @property
    def _most_labels(self) -> float:
        return math.inf if (self.bags, self.distance) == ("prototypes", "hausdorff") else 500

    def _medoids(self) -> Space:
        if self.bags == "neighbours":
            average = self.distance == "average"
            return ExplicitBags(self.medoid_instances_, self.medoid_sizes_, average)
        return self._bags(Points(self.medoid_rows_))

    def _memory(self, size: Size) -> float:
        count = medoid_count(size.n_train, self.ratio, self.n_medoids)
        bags = 16 * (size.n_train + size.n_test) * size.n_labels * size.n_features
        return 8 * count * (count + 2048) + (bags if self.bags == "neighbours" else 0)
