import numpy as np

from insdif_cli.arrays import Bools, Floats, Matrix
from insdif_cli.learners.base import Classifier, Probabilistic


class Prior(Probabilistic, Classifier):
    """Scores each label by its training frequency: the floor that any method must beat."""

    _title = "Prior"
    _description = "scores each label by its training frequency"
    _bytes_per_cell = 2

    def _fit(self, features: Matrix, labels: Bools) -> None:
        self.frequencies_ = labels.mean(axis=0)

    def _scores(self, features: Matrix) -> Floats:
        return np.tile(self.frequencies_, (features.shape[0], 1))

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > 0.5
