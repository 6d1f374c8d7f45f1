import math
import warnings
from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import LinearSVC
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Matrix, row_blocks
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.offsets import offsets_of, without_offsets
from insdif_cli.learners._core.validation import Positive, Seed, Share
from insdif_cli.learners.base import Classifier, choose_storage, with_constants_outside


@dataclass(eq=False, repr=False)
class LIFT(Classifier):
    """LIFT: for each label, a linear SVM on distances to its own clusters (Zhang & Wu 2015).

    A label's positives and its negatives each get m = ceil(ratio x the fewer of them) centres.

    Args:
        ratio: centres as a share of a label's rarer class.
        C: the SVM's penalty.
        random_state: the seed; a run passes its own.

    Attributes:
        centres_: every label's centres, one label after another, shape (centres, features).
        starts_: where each label's begin, shape (labels + 1,).
    """

    ratio: Share = 0.1
    _: KW_ONLY
    C: Positive = 1.0
    random_state: Seed = None

    _title = "LIFT"
    _description = "fits a linear SVM to each label's own features"
    _stated_params = ("ratio", "C")
    _depends_on_scale = True
    _form = staticmethod(choose_storage)
    _bytes_per_cell = 3

    def _fit(self, features: Matrix, labels: Bools) -> None:
        self.offsets_ = offsets_of(features)
        features = without_offsets(features, self.offsets_)
        rarer = np.minimum(labels.sum(axis=0), (~labels).sum(axis=0))
        counts = [math.ceil(self.ratio * count - 1e-9) for count in rarer]
        self.starts_ = 2 * np.cumsum([0, *counts])
        shape = self.starts_[-1], features.shape[1]
        needed = 8 * shape[0] * shape[1] + 64 * len(labels) * max(counts)
        require_memory(needed, f"LIFT's {shape[0]:,} centres", "Lower `ratio`.")
        self.centres_ = np.empty(shape)
        self.coef_ = np.empty(shape[0])
        self.intercept_ = np.where(labels[0], 1.0, -1.0)  # stands for a label with one class
        rng = check_random_state(self.random_state)
        for label in np.flatnonzero(counts):
            span = slice(*self.starts_[label : label + 2])
            is_on = labels[:, label]
            with config_context(assume_finite=True, skip_parameter_validation=True):
                parts = (_centres(features[side], counts[label], rng) for side in (is_on, ~is_on))
                self.centres_[span] = np.vstack(list(parts))
                distances = euclidean_distances(features, self.centres_[span])
                means = distances.mean(axis=0)  # liblinear penalises the bias, so it must be small
                machine = LinearSVC(C=self.C, dual=False).fit(distances - means, is_on)
            self.coef_[span] = machine.coef_[0]
            self.intercept_[label] = machine.intercept_[0] - means @ machine.coef_[0]

    def _scores(self, features: Matrix) -> Floats:
        features = without_offsets(features, self.offsets_)
        scores = np.tile(self.intercept_, (features.shape[0], 1))
        fitted = np.diff(self.starts_) > 0
        for rows in row_blocks(len(scores) * fitted.any(), len(self.centres_), cells=1 << 23):
            terms = euclidean_distances(features[rows], self.centres_) * self.coef_
            scores[rows, fitted] += np.add.reduceat(terms, self.starts_[:-1][fitted], axis=1)
        return with_constants_outside(scores, ~fitted, self.intercept_ > 0)

    def _memory(self, size: Size) -> float:
        return 64 * self.ratio * size.n_train**2


def _centres(features: Matrix, count: int, rng: np.random.RandomState) -> Floats:
    with warnings.catch_warnings():  # with duplicate rows some centres coincide, which is harmless
        warnings.filterwarnings("ignore", "Number of distinct clusters", ConvergenceWarning)
        return (
            KMeans(count, init="random", n_init=1, random_state=rng).fit(features).cluster_centers_
        )
