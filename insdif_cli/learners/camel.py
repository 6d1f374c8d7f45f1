import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from insdif_cli.arrays import Bools, Floats, Matrix
from insdif_cli.errors import InputError
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.validation import Count, Positive, Proportion
from insdif_cli.learners._geometry import linear_algebra
from insdif_cli.learners._geometry.distances import (
    Points,
    centre_of,
    centred,
    fill_symmetric,
    map_distances,
)
from insdif_cli.learners._geometry.shrinkage import soft_threshold
from insdif_cli.learners.base import Classifier, Iterative, signed

_MOST_ADMM_ROUNDS = 1000
_ABSOLUTE_TOLERANCE = 1e-4
_RELATIVE_TOLERANCE = 1e-2


@dataclass(eq=False, repr=False)
class CAMEL(Iterative, Classifier):
    """CAMEL: kernel ridge regression, with each label's score mixed with others (Feng et al. 2019).

    A lasso rebuilds each label from the rest, and its weights do the mixing. The kernel is
    Gaussian, and as wide as the mean distance between training examples.

    Args:
        alpha: the other labels' share in a label's score.
        lambda1: the weight of the fit to the labels.
        lambda2: the kernel model's penalty.
        max_iter: the rounds of alternating between the kernel model and its targets.

    Attributes:
        label_coef_: the paper's S, whose column j rebuilds label j, shape (labels, labels).
        dual_coef_: each training example's weight in each score, shape (examples, labels).
        intercept_: each label's bias, shape (labels,).
    """

    alpha: Proportion = 0.1
    _: KW_ONLY
    lambda1: Positive = 1.0
    lambda2: Positive = 0.1
    max_iter: Count = 51

    _title = "CAMEL"
    _description = (
        "is a Gaussian kernel model with label correlations, stopped after {max_iter} rounds"
    )
    _stated_params = ("alpha", "lambda1", "lambda2")
    _most_labels = 500
    _dense_from = 0.05
    _bytes_per_cell = 64
    _bytes_per_pair = 80

    @property
    def _departures(self) -> list[str]:
        return ["We did not find its authors' program, and follow a third party's."]

    def _fit(self, features: Matrix, labels: Bools) -> None:
        factor = self._kernel_factor(features)
        truth = signed(labels)
        identity = np.eye(labels.shape[1])
        self.label_coef_ = label_correlations(truth)
        mixing = (1 - self.alpha) * identity + self.alpha * self.label_coef_
        inverse = np.linalg.inv(identity + self.lambda1 * mixing @ mixing.T)
        pull = self.lambda1 * truth @ mixing.T
        for_ones = linear_algebra.solve(factor, np.ones((len(truth), 1)))

        targets = truth
        objectives = []
        for _ in range(self.max_iter):
            # Kernel ridge regression with a free bias, under which the dual weights sum to 0.
            dual = linear_algebra.solve(factor, targets)
            bias = dual.sum(axis=0) / for_ones.sum()
            dual -= for_ones * bias
            fitted = targets - self.lambda2 * dual
            targets = (fitted + pull) @ inverse
            label_loss = self.lambda1 * np.square(targets @ mixing - truth).sum()
            penalty = self.lambda2 * np.vdot(dual, fitted)
            objectives.append((np.square(targets - fitted).sum() + label_loss + penalty) / 2)
        self.dual_coef_ = dual @ mixing
        self.intercept_ = bias @ mixing
        self.objective_curve_ = np.array(objectives)

    def _kernel_factor(self, features: Matrix) -> Floats:
        """Return the Cholesky factor of K + lambda2 I, which serves every round."""
        count = features.shape[0]
        require_memory(
            8 * count**2,
            f"CAMEL's {count:,} x {count:,} kernel matrix",
            "Train it on fewer examples, or use ridge.",
        )
        self.centre_ = centre_of(features)
        points = centred(features, self.centre_)
        self.training_rows_ = points.rows
        kernel = np.empty((count, count), order="F")
        fill_symmetric(kernel, points, Points.distances, mirror=True)
        self.bandwidth_ = float(kernel.sum() / max(1, count * (count - 1))) or 1.0
        self._to_kernel(kernel)[np.diag_indices(count)] += self.lambda2
        if (factor := linear_algebra.cholesky(kernel)) is None:
            problem = f"A penalty of {self.lambda2:g} is too small for these examples."
            raise InputError(problem, key="lambda2")
        return factor

    def _scores(self, features: Matrix) -> Floats:
        blocks = map_distances(
            lambda _, distances: self._to_kernel(distances) @ self.dual_coef_,
            centred(features, self.centre_),
            Points(self.training_rows_),
        )
        return np.vstack(list(blocks)) + self.intercept_

    def _to_kernel(self, distances: Floats) -> Floats:
        np.square(distances, out=distances)
        distances /= -2 * self.bandwidth_**2
        return np.exp(distances, out=distances)

    def _memory(self, size: Size) -> float:
        return 8 * size.n_train**2


def label_correlations(truth: Floats) -> Floats:
    """Return the lasso of each column on the others, as a column. ADMM solves them all in step."""
    count = truth.shape[1]
    products = truth.T @ truth
    inverse = np.linalg.inv(products + np.eye(count))
    np.fill_diagonal(products, 0)
    penalties = np.abs(products).max(axis=1, keepdims=True) / 100
    slack = _ABSOLUTE_TOLERANCE * math.sqrt(count - 1)
    solved = np.zeros((count, count))
    left = np.arange(count)  # the labels that are not solved yet; below, each has a row
    rebuilt, multipliers = np.zeros((2, count, count))
    pivots = inverse / inverse.diagonal()[:, None]
    for _ in range(_MOST_ADMM_ROUNDS):
        own = np.arange(len(left)), left
        weights = (products + rebuilt - multipliers) @ inverse
        # Holding a label's own weight at 0 is the same as leaving its column out of the system.
        weights -= weights[own][:, None] * pivots
        before = rebuilt
        multipliers += (weights + before) / 2
        solved[left] = rebuilt = soft_threshold(multipliers, penalties)
        multipliers -= rebuilt

        size = np.maximum(_lengths(weights), _lengths(rebuilt))
        is_done = _lengths(weights - rebuilt) < slack + _RELATIVE_TOLERANCE * size
        is_done &= _lengths(rebuilt - before) < slack + _RELATIVE_TOLERANCE * _lengths(multipliers)
        if is_done.all():
            break
        if is_done.any():
            state: tuple[Any, ...] = left, products, penalties, pivots, rebuilt, multipliers
            left, products, penalties, pivots, rebuilt, multipliers = (a[~is_done] for a in state)
    return solved.T


def _lengths(rows: Floats) -> Floats:
    return np.sqrt(np.vecdot(rows, rows))
