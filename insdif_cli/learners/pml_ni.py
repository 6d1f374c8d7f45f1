from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import linalg

from insdif_cli.arrays import Bools, Floats, Matrix, dense, row_blocks
from insdif_cli.learners._core.example_thresholds import best_thresholds, with_constant
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.validation import Count, Flag, NotNegative, Positive
from insdif_cli.learners._geometry.shrinkage import soft_threshold, threshold_singular_values
from insdif_cli.learners.base import Classifier, Iterative

# The authors' constants, for the penalty mu of the augmented Lagrangian and for stopping.
_FIRST_MU = 1e-4
_MU_GROWTH = 1.1
_LAST_MU = 1e10
_CALM = 1e-5
_FEASIBLE = 1e-7


@dataclass(eq=False, repr=False)
class PMLNI(Iterative, Classifier):
    """PML-NI: a low-rank linear model, beside a sparse one of false labels (Xie & Huang 2022).

    The training labels are candidates, of which some may be false. Each feature is mapped to
    [-1, 1]. False labels are identified only where `gamma` is below `beta`.

    Args:
        alpha: the L2 penalty, which the paper calls lambda.
        beta: the penalty on the classifier's nuclear norm.
        gamma: the L1 penalty on the model of false labels.
        max_iter: the most rounds of the augmented Lagrangian method.
        threshold_bias: give the threshold function the scores with their bias, on which it was
            fitted. The authors' program leaves the bias out, and may then predict every label.

    Attributes:
        coef_: the classifier's weights on the mapped features, shape (features, labels).
        intercept_: its bias, shape (labels,).
        noise_coef_: the model of false labels, bias last, shape (features + 1, labels).
        threshold_coef_: the threshold between labels as a linear function of the scores, with the
            constant last, shape (labels + 1,).
    """

    alpha: Positive = 10.0
    _: KW_ONLY
    beta: NotNegative = 0.5
    gamma: NotNegative = 0.5
    max_iter: Count = 500
    threshold_bias: Flag = False

    _title = "PML-NI"
    _description = "is a low-rank linear model for partial labels"
    _stated_params = ("alpha", "beta", "gamma")
    _most_labels = 5000
    _bytes_per_cell = 48
    _bytes_per_pair = 8

    @property
    def _departures(self) -> list[str]:
        found = ["Unlike its authors' program, it fits its threshold without the true labels."]
        if self.threshold_bias:
            found.append("It applies that to scores with their bias, which the program leaves out.")
        return found

    def _fit(self, features: Matrix, labels: Bools) -> None:
        require_memory(
            _bytes_for(*features.shape),
            f"PML-NI on {features.shape[0]:,} examples of {features.shape[1]:,} features",
            "Use fewer features, or llsf.",
        )
        features = dense(features)
        spans = np.ptp(features, axis=0)
        self.centre_ = features.min(axis=0) + spans / 2
        self.scale_ = np.divide(2, spans, out=np.zeros_like(spans), where=spans > 0)
        design = with_constant((features - self.centre_) * self.scale_)
        classifier, self.noise_coef_ = self._solve(design, labels.astype(float))
        self.coef_ = classifier[:-1]
        self.intercept_ = classifier[-1]
        scores = (design @ classifier)[:, self.twins_]
        thresholds = best_thresholds(scores, labels)
        self.threshold_coef_ = np.linalg.lstsq(with_constant(scores), thresholds, rcond=1e-9)[0]

    def _solve(self, design: Floats, targets: Floats) -> tuple[Floats, Floats]:
        """Return the paper's U and V, by alternating on W = U + V and its multiplier.

        All but V are held in the eigenbasis of the Gram matrix, where W's system is diagonal.
        """
        eigenvalues, basis = linalg.eigh(design.T @ design, overwrite_a=True, driver="evd")
        curvatures = np.maximum(eigenvalues, 0)[:, None] + self.alpha
        correlations = basis.T @ (design.T @ targets)
        classifier, noise, unrotated_noise, multiplier = np.zeros((4, *correlations.shape))
        mu = _FIRST_MU
        objectives = []
        for _ in range(self.max_iter):
            weights = (correlations + mu * (classifier + noise) + multiplier) / (curvatures + mu)
            aim = weights - multiplier / mu
            before = classifier
            classifier, nuclear_norm = threshold_singular_values(aim - noise, self.beta / mu)
            if self.gamma < self.beta:  # else V stays 0, as no entry exceeds the spectral norm
                unrotated_noise = soft_threshold(basis @ (aim - classifier), self.gamma / mu)
                noise = basis.T @ unrotated_noise
            both = classifier + noise
            squares = np.vdot(both, curvatures * both - 2 * correlations) + targets.sum()
            penalties = self.beta * nuclear_norm + self.gamma * np.abs(unrotated_noise).sum()
            objectives.append(squares / 2 + penalties)

            size = np.linalg.norm(weights)
            is_calm = mu * np.linalg.norm(classifier - before) < _CALM * size
            if is_calm:
                mu = min(_MU_GROWTH * mu, _LAST_MU)
            multiplier = multiplier + mu * (both - weights)
            if is_calm and np.linalg.norm(weights - both) < _FEASIBLE * size:
                break
        self.objective_curve_ = np.array(objectives)
        return basis @ classifier, unrotated_noise

    def _scores(self, features: Matrix) -> Floats:
        blocks = (dense(features[rows]) for rows in row_blocks(*features.shape))
        scores = [(block - self.centre_) * self.scale_ @ self.coef_ for block in blocks]
        return np.vstack(scores) + self.intercept_

    def _label_sets(self, scores: Floats) -> Bools:
        inputs = scores if self.threshold_bias else scores - self.intercept_
        thresholds = with_constant(inputs) @ self.threshold_coef_
        return scores >= thresholds[:, None]

    def _memory(self, size: Size) -> float:
        return _bytes_for(size.n_train, size.n_features)


def _bytes_for(n_examples: int, n_features: int) -> float:
    return 32 * n_features * (n_features + n_examples)
