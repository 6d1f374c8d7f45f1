from dataclasses import KW_ONLY, dataclass

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices, Matrix
from insdif_cli.learners._core.validation import (
    Count,
    Positive,
)
from insdif_cli.learners._geometry.distances import Points, centre_of, centred
from insdif_cli.learners._geometry.neighbours import neighbours
from insdif_cli.learners.base import Classifier, Probabilistic


@dataclass(eq=False, repr=False)
class MLkNN(Probabilistic, Classifier):
    """ML-kNN (Zhang & Zhou 2007): Bayes' rule on how many neighbours have each label.

    Args:
        n_neighbors: the neighbours counted, k.
        smoothing: Laplace smoothing, s.

    Attributes:
        posteriors_: P(label | j neighbours have it), shape (neighbours + 1, labels).
    """

    n_neighbors: Count = 10
    _: KW_ONLY
    smoothing: Positive = 1.0

    _title = "ML-kNN"
    _description = "is a nearest-neighbour method"
    _stated_params = ("n_neighbors",)
    _dense_from = 0.1
    _bytes_per_cell = 18

    def _fit(self, features: Matrix, labels: Bools) -> None:
        self.centre_ = centre_of(features)
        points = centred(features, self.centre_)
        self.training_rows_ = points.rows
        self.training_labels_ = labels.copy()
        votes = self._votes(points, self_indices=np.arange(len(points)))

        s = self.smoothing
        levels = min(self.n_neighbors, len(labels)) + 1
        shape = 2, levels, labels.shape[1]  # (negatives, positives) x votes x labels
        cells = np.ravel_multi_index((labels, votes, np.arange(self._n_labels)), shape)
        counts = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        sizes = counts.sum(axis=1, keepdims=True)
        prior = (s + sizes) / (2 * s + len(labels))
        without, with_label = prior * (s + counts) / (s * levels + sizes)
        self.posteriors_ = with_label / (with_label + without)

    def _scores(self, features: Matrix) -> Floats:
        votes = self._votes(centred(features, self.centre_))
        return self.posteriors_[votes, np.arange(self._n_labels)]

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > 0.5

    def _votes(self, points: Points, self_indices: Indices | None = None) -> Indices:
        """Count how many of each point's neighbours have each label."""
        chosen = neighbours(points, Points(self.training_rows_), self.n_neighbors, self_indices)
        return (chosen @ self.training_labels_).astype(np.intp)
