import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Matrix, row_blocks
from insdif_cli.errors import InputError
from insdif_cli.learners._core.example_thresholds import best_thresholds, with_constant
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.validation import (
    Count,
    Flag,
    NotNegative,
    Positive,
    Seed,
)
from insdif_cli.learners._geometry.distances import Points, fill_symmetric
from insdif_cli.learners._svm import coordinate, frank_wolfe
from insdif_cli.learners._svm.solution import Solution
from insdif_cli.learners.base import Classifier

_ADVICE = "Give the rows unit length with `scale: l2`"


@dataclass(eq=False, repr=False)
class RankSVM(Classifier):
    """Rank-SVM (Elisseeff & Weston 2002): a kernel machine that ranks true labels above false.

    Args:
        C: the penalty on misordered pairs of labels.
        kernel: the kernel.
        degree: poly is (gamma x.z + coef0)^degree.
        gamma: rbf is exp(-gamma |x - z|^2).
        coef0: the constant in poly.
        normalize: rescale the kernel so that K(x, x) = 1.
        solver: coordinate converges; frank-wolfe stops early, as in 2007, to match the paper.
        rounds: the round that frank-wolfe stops in.
        tol: the relative duality gap that coordinate stops at.
        max_iter: the most epochs of coordinate.
        random_state: the seed; a run passes its own.

    Attributes:
        dual_coef_: each training example's weight in each score, shape (examples, labels).
        intercept_: each label's bias, shape (labels,). Only with frank-wolfe.
        threshold_coef_: the threshold between labels as a linear function of the scores, with the
            constant last, shape (labels + 1,).
        duality_gap_, n_iter_: the relative gap reached, and the epochs or rounds that it took.
    """

    C: Positive = 1.0
    _: KW_ONLY
    kernel: Literal["poly", "rbf", "linear"] = "poly"
    degree: Count = 8
    gamma: Positive = 1.0
    coef0: NotNegative = 1.0
    normalize: Flag = False
    solver: Literal["coordinate", "frank-wolfe"] = "coordinate"
    rounds: Count = 50
    tol: Positive = 1e-2
    max_iter: Count = 1000
    random_state: Seed = None

    _title = "Rank-SVM"
    _description = "is a ranking SVM with {kernel} kernel"
    _stated_params = ("C", "degree")
    _dense_from = 0.1
    _depends_on_scale = True
    _bytes_per_cell = 72
    _bytes_per_pair = 32

    @property
    def _depends_on_origin(self) -> bool:  # type: ignore[override]
        return self.kernel != "rbf"

    def _fit(self, features: Matrix, labels: Bools) -> None:
        count = len(labels)
        require_memory(
            8 * count**2,
            f"Rank-SVM's {count:,} x {count:,} kernel matrix",
            "Train it on fewer examples, or use insdif with `n_medoids`.",
        )
        self.training_rows_ = features.copy()
        kernel = np.empty((count, count))
        fill_symmetric(kernel, Points(features), self._kernel, mirror=True)

        dual, biases, scores, self.duality_gap_, self.n_iter_ = self._solve(kernel, labels)
        # At the optimum identical labels score alike, and their mean is nearer to it than any one.
        same = self.twins_[:, None] == self.twins_
        mean_of_twins = same / same.sum(axis=0)
        self.dual_coef_ = dual @ mean_of_twins
        scores = ((scores + biases) @ mean_of_twins)[:, self.twins_]
        if self._is_of_2007:
            self.intercept_ = biases @ mean_of_twins
            if (kept := labels.any(axis=1) & ~labels.all(axis=1)).any():
                scores = scores[kept]
                labels = labels[kept]
        # The scores of an example sum to 0, so this system never has full rank. A raw kernel's
        # can be so large that the constant would pass for rounding beside them.
        scale = np.append(np.full(len(biases), max(1, np.abs(scores).max() / 1e3)), 1)
        design = with_constant(scores) / scale
        thresholds = best_thresholds(scores, labels)
        self.threshold_coef_ = np.linalg.lstsq(design, thresholds, rcond=1e-9)[0] / scale

    @property
    def _diagnostics(self) -> dict[str, float]:
        return {"duality_gap": self.duality_gap_}

    @property
    def _most_labels(self) -> float:
        return 500 if self._is_of_2007 else 5000

    @property
    def _is_of_2007(self) -> bool:
        return self.solver == "frank-wolfe"

    @property
    def _is_random(self) -> bool:
        return not self._is_of_2007

    @property
    def _departures(self) -> list[str]:
        if self._is_of_2007:
            return ["It stops before it has converged, as the public program of 2007 does."]
        return ["Unlike the original, it penalises the biases, and is solved by coordinate ascent."]

    def _solve(self, kernel: Floats, labels: Bools) -> Solution:
        if self._is_of_2007:
            return frank_wolfe.solve(kernel, labels, self.C, self.rounds)
        rng = check_random_state(self.random_state)
        solution = coordinate.solve(kernel, labels, self.C, self.tol, self.max_iter, rng)
        if solution.gap > self.tol:
            warnings.warn(
                f"Rank-SVM did not converge in {solution.iterations} epochs, at a duality gap of "
                f"{solution.gap:.2g}. {_ADVICE}, or raise `max_iter`.",
                ConvergenceWarning,
                stacklevel=5,
            )
        return solution

    def _scores(self, features: Matrix) -> Floats:
        points = Points(features)
        training = Points(self.training_rows_)
        blocks = row_blocks(len(points), len(training))
        scores = np.vstack([self._kernel(points[b], training) @ self.dual_coef_ for b in blocks])
        return scores + self.intercept_ if self._is_of_2007 else scores

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > (with_constant(scores) @ self.threshold_coef_)[:, None]

    def _kernel(self, points: Points, others: Points) -> Floats:
        """Return K where the biases are free.

        Otherwise return K + 1, which folds them into the weights.
        """
        folded = 0 if self._is_of_2007 else 1
        if self.kernel == "rbf":
            return np.exp(-self.gamma * points.squared_distances(others)) + folded
        is_poly = self.kernel == "poly"
        gamma, constant, degree = (self.gamma, self.coef0, self.degree) if is_poly else (1, 0, 1)
        base = points.products(others)
        base *= gamma
        base += constant
        if self.normalize:  # before the power, which could overflow
            for lengths in (points.squared_norms[:, None], others.squared_norms):
                self_products = gamma * lengths + constant
                base *= 1 / np.sqrt(np.where(self_products > 0, self_products, 1))
        elif degree * np.log10(gamma * points.squared_norms.max() + constant + 1) > 250:
            raise InputError(f"Rank-SVM's kernel overflows. {_ADVICE}, or set `normalize`.")
        values = _power(base, degree)
        values += folded
        return values

    def _memory(self, size: Size) -> float:
        return 8 * size.n_train**2


def _power(base: Floats, degree: int) -> Floats:
    """Return base ** degree by squaring, which is faster than `np.power` and overwrites `base`."""
    if degree == 1:
        return base
    if degree % 2:
        return base * _power(base * base, degree // 2)
    return _power(np.square(base, out=base), degree // 2)
