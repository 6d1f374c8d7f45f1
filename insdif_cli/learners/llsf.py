import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import normalize

from insdif_cli.arrays import Bools, Floats, Matrix, dense, in_form_of
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.validation import Count, NotNegative, Positive
from insdif_cli.learners._geometry.products import Products
from insdif_cli.learners._geometry.shrinkage import soft_threshold
from insdif_cli.learners.base import Classifier, Iterative


@dataclass(eq=False, repr=False)
class LLSF(Iterative, Classifier):
    """LLSF: a sparse linear model, in which correlated labels share features (Huang et al. 2015).

    Rows get unit length, and there is no bias, so the features should not be centred. Labels that
    score at least 1/2 are predicted.

    Args:
        alpha: the weight of the label correlations.
        beta: the L1 penalty.
        gamma: the penalty of the ridge regression that gives the start.
        tol: the change in the authors' stopping criterion at which it stops.
        max_iter: the most steps of accelerated proximal gradient descent.

    Attributes:
        coef_: the weights, shape (features, labels).
    """

    alpha: NotNegative = 2**-5
    _: KW_ONLY
    beta: NotNegative = 2**-3
    gamma: Positive = 0.1
    tol: NotNegative = 1e-4
    max_iter: Count = 100

    _title = "LLSF"
    _description = "is a sparse linear model, stopped after at most {max_iter} iterations"
    _stated_params = ("alpha", "beta", "gamma")
    _most_labels = 5000
    _depends_on_origin = True
    _dense_from = 0.2
    _bytes_per_cell = 20
    _bytes_per_pair = 14

    def _fit(self, features: Matrix, labels: Bools) -> None:
        rows = _unit_rows(features)
        targets = labels.astype(float)
        label_vectors = _unit_rows(targets.T)
        dissimilarity = 1 - label_vectors @ label_vectors.T
        weights, gram_norm = _ridge_and_gram_norm(rows, targets, self.gamma)
        lipschitz = math.sqrt(2) * math.hypot(gram_norm, self.alpha * linalg.norm(dissimilarity, 2))
        gram_times = Products(rows).gram_times
        correlations = rows.T @ targets

        def gradient_at(weights: Floats) -> Floats:
            return gram_times(weights) + self.alpha * weights @ dissimilarity - correlations

        # The gradient is affine, so the momentum applies to the gradient steps as to the weights.
        stepped = last_stepped = weights - gradient_at(weights) / lipschitz
        pace = last_pace = 1.0
        last_criterion = 0.0
        objectives = []
        for _ in range(self.max_iter):
            ahead = stepped + (last_pace - 1) / pace * (stepped - last_stepped)
            weights = soft_threshold(ahead, self.beta / lipschitz)
            gradient = gradient_at(weights)
            last_stepped = stepped
            stepped = weights - gradient / lipschitz
            last_pace = pace
            pace = (1 + math.sqrt(1 + 4 * pace**2)) / 2
            squares = np.vdot(weights, gradient - correlations) + targets.sum()
            objectives.append(squares / 2 + self.beta * np.abs(weights).sum())
            # The objective may have no minimum, so the authors' criterion is part of the method.
            criterion = squares + self.beta * np.count_nonzero(weights)
            if abs(criterion - last_criterion) <= self.tol or criterion <= 0:
                break
            last_criterion = criterion
        self.coef_ = weights
        self.objective_curve_ = np.array(objectives)

    def _scores(self, features: Matrix) -> Floats:
        return _unit_rows(features) @ self.coef_

    def _label_sets(self, scores: Floats) -> Bools:
        return scores >= 0.5

    def _memory(self, size: Size) -> float:
        return _bytes_for(size.n_train, size.n_features, size.n_labels)


def _unit_rows(matrix: Matrix) -> Matrix:
    """As in the authors' program, a row of zeros counts as a row of ones."""
    is_zero = np.ravel(abs(matrix).sum(axis=1)) == 0
    ones = sparse.csr_matrix(is_zero[:, None]) @ sparse.csr_matrix(np.ones(matrix.shape[1]))
    return normalize(matrix + in_form_of(matrix, ones))


def _ridge_and_gram_norm(rows: Matrix, targets: Floats, penalty: float) -> tuple[Floats, float]:
    """Return (X'X + penalty I)^-1 X'Y and the spectral norm of X'X, by the smaller Gram matrix."""
    require_memory(
        _bytes_for(rows.shape[0], rows.shape[1], targets.shape[1]),
        f"LLSF on {rows.shape[0]:,} examples of {rows.shape[1]:,} features",
        "Use fewer features, or br.",
    )
    is_wide = rows.shape[1] > rows.shape[0]
    gram = dense(rows @ rows.T if is_wide else rows.T @ rows)
    norm = linalg.eigvalsh(gram, subset_by_index=[len(gram) - 1] * 2)[0]
    gram[np.diag_indices(len(gram))] += penalty
    factor = linalg.cho_factor(gram, overwrite_a=True)
    if is_wide:
        return rows.T @ linalg.cho_solve(factor, targets), norm
    return linalg.cho_solve(factor, rows.T @ targets), norm


def _bytes_for(n_examples: int, n_features: int, n_labels: int) -> float:
    return 32 * min(n_examples, n_features) ** 2 + 80 * n_features * n_labels
