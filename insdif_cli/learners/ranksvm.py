import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Matrix, row_blocks
from insdif_cli.errors import InputError
from insdif_cli.learners._core.costs import Cost, Size, require_memory
from insdif_cli.learners._core.parameters import (
    Count,
    Flag,
    NotNegative,
    Positive,
    Seed,
)
from insdif_cli.learners._geometry.distances import Points
from insdif_cli.learners._ranksvm.coordinate import solve_dual
from insdif_cli.learners.base import Classifier


@dataclass(eq=False, repr=False)
class RankSVM(Classifier):
    """Rank-SVM (Elisseeff & Weston 2002), solved to convergence.

    Args:
        C: the penalty on misordered pairs of labels.
        kernel: the kernel.
        degree: poly is (gamma x.z + coef0)^degree.
        gamma: rbf is exp(-gamma |x - z|^2).
        coef0: the constant in poly.
        normalize: rescale the kernel so that K(x, x) = 1.
        tol: the relative duality gap to stop at.
        max_iter: the most epochs.
        random_state: the seed; a run passes its own.

    Attributes:
        dual_coef_: each training example's weight in each score, shape (examples, labels).
        threshold_coef_: the cut between labels as a linear function of the scores, the constant
            last, shape (labels + 1,).
        duality_gap_, n_iter_: the relative gap reached, and the epochs that it took.
    """

    C: Positive = 1.0
    _: KW_ONLY
    kernel: Literal["poly", "rbf", "linear"] = "poly"
    degree: Count = 8
    gamma: Positive = 1.0
    coef0: NotNegative = 1.0
    normalize: Flag = False
    tol: Positive = 1e-2
    max_iter: Count = 1000
    random_state: Seed = None

    def _fit(self, features: Matrix, labels: Bools) -> None:
        count = len(labels)
        require_memory(
            8 * count**2,
            f"Rank-SVM's {count:,} x {count:,} kernel matrix",
            "Train it on fewer examples, or use insdif with `n_medoids`.",
        )
        self.training_rows_ = features.copy()
        points, kernel = Points(features), np.empty((count, count))
        for rows in row_blocks(count, count, cells=1 << 18):
            kernel[rows] = self._kernel(points[rows], points)

        rng = check_random_state(self.random_state)
        dual, scores, self.duality_gap_, self.n_iter_ = solve_dual(
            kernel, labels, self.C, self.tol, self.max_iter, rng
        )
        if self.duality_gap_ > self.tol:
            warnings.warn(
                f"Rank-SVM stopped after {self.n_iter_} epochs at a duality gap of "
                f"{self.duality_gap_:.2g}. Scale the features, or raise `max_iter`.",
                ConvergenceWarning,
                stacklevel=3,
            )
        # At the optimum identical labels score alike, and their mean is nearer to it than any one.
        same = self.twins_[:, None] == self.twins_
        mean_of_twins = same / same.sum(axis=0)
        self.dual_coef_, scores = dual @ mean_of_twins, (scores @ mean_of_twins)[:, self.twins_]
        # The scores of an example sum to 0, so this system never has full rank.
        cuts = best_cuts(scores, labels)
        self.threshold_coef_ = np.linalg.lstsq(_with_constant(scores), cuts, rcond=1e-9)[0]

    def _scores(self, features: Matrix) -> Floats:
        points, training = Points(features), Points(self.training_rows_)
        blocks = row_blocks(len(points), len(training))
        return np.vstack([self._kernel(points[b], training) @ self.dual_coef_ for b in blocks])

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > (_with_constant(scores) @ self.threshold_coef_)[:, None]

    def _kernel(self, points: Points, others: Points) -> Floats:
        """K + 1: the constant folds the biases into the weights."""
        if self.kernel == "rbf":
            return np.exp(-self.gamma * points.squared_distances(others)) + 1
        is_poly = self.kernel == "poly"
        gamma, constant, degree = (self.gamma, self.coef0, self.degree) if is_poly else (1, 0, 1)
        base = points.products(others, factor=gamma)
        base += constant
        if self.normalize:  # before the power, which could overflow
            for lengths in (points.squared_norms[:, None], others.squared_norms):
                own = gamma * lengths + constant
                base *= 1 / np.sqrt(np.where(own > 0, own, 1))
        elif degree * np.log10(gamma * points.squared_norms.max() + constant + 1) > 250:
            raise InputError("Rank-SVM's kernel overflows. Scale the features or set `normalize`.")
        values = _power(base, degree)
        values += 1
        return values

    def _cost(self, size: Size) -> Cost:
        pairs = size.n_train**2
        return Cost(5e-9 * pairs * size.n_labels, memory=8 * pairs)


def best_cuts(scores: Floats, labels: Bools) -> Floats:
    """For each example, the lowest of the cuts between its scores that make the fewest errors."""
    order = np.argsort(scores, axis=1)
    rising, truth = np.take_along_axis(scores, order, 1), np.take_along_axis(labels, order, 1)
    middles = (rising[:, :-1] + rising[:, 1:]) / 2
    cuts = np.hstack([rising[:, :1] - 0.1, middles, rising[:, -1:] + 0.1])
    # Raising the cut past a true label adds an error, and past a false one removes one.
    errors = np.pad(np.where(truth, 1.0, -1.0).cumsum(axis=1), [(0, 0), (1, 0)])
    errors[:, 1:-1][rising[:, :-1] == rising[:, 1:]] = np.inf
    return cuts[np.arange(len(cuts)), errors.argmin(axis=1)]


def _with_constant(scores: Floats) -> Floats:
    return np.column_stack([scores, np.ones(len(scores))])


def _power(base: Floats, degree: int) -> Floats:
    """base ** degree by squaring, several times faster than `np.power`. Overwrites `base`."""
    if degree == 1:
        return base
    if degree % 2:
        return base * _power(base * base, degree // 2)
    return _power(np.square(base, out=base), degree // 2)
