import warnings
from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from insdif_cli.arrays import Bools, Floats, Matrix, dense
from insdif_cli.learners._core.costs import GIB, Cost, Size, available_memory
from insdif_cli.learners._core.parameters import (
    Flag,
    Positive,
)
from insdif_cli.learners.base import Classifier

_LARGEST_GRAM = 4 * GIB


@dataclass(eq=False, repr=False)
class BSVM(Classifier):
    """BSVM: one linear support vector machine per label.

    Args:
        C: the penalty; by default 1 / (mean |x|)^2, as SVMlight.
        top_label: calibrated; predict the top label where none is above 0.
        tol: the solver's tolerance.

    Attributes:
        C_: the penalty used.
        coef_, intercept_: the hyperplanes, shapes (labels, features) and (labels,).
    """

    C: Positive | None = None
    _: KW_ONLY
    top_label: Flag = True
    tol: Positive = 1e-3

    def _fit(self, features: Matrix, labels: Bools) -> None:
        if self.top_label and (empty := np.mean(~labels.any(axis=1))):
            warnings.warn(
                "BSVM predicts at least one label, but some training examples have none "
                f"(about {max(1, round(100 * empty))}%). Set `top_label: false` for such data.",
                stacklevel=3,
            )
        self.C_ = float(self.C or 1 / (row_norms(features).mean() ** 2 or 1))
        # Without room for the Gram matrix, the solver computes the same products as it goes.
        has_room = 8 * len(labels) ** 2 <= min(_LARGEST_GRAM, available_memory() / 2)
        machine = SVC(C=self.C_, tol=self.tol, kernel="linear", gamma=1.0, random_state=0)
        inputs = features
        if has_room:
            # A row is cheap to fetch again, so a cache of 1,000 rows beats a large cold one.
            machine.set_params(kernel="precomputed", cache_size=1 + len(labels) / 250)
            # The copy avoids OpenBLAS's symmetric product, which can crash when large.
            inputs = safe_sparse_dot(features, features.T.copy(), dense_output=True)

        duals = np.zeros(labels.shape)
        self.intercept_ = np.where(labels[0], 1.0, -1.0)  # stands for a label with one class
        for label in np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0)):
            with config_context(assume_finite=True, skip_parameter_validation=True):
                machine.fit(inputs, labels[:, label])
            duals[machine.support_, label] = dense(machine.dual_coef_).ravel()
            self.intercept_[label] = machine.intercept_[0]
        self.coef_ = np.asarray(features.T @ duals).T

    def _scores(self, features: Matrix) -> Floats:
        return features @ self.coef_.T + self.intercept_

    def _label_sets(self, scores: Floats) -> Bools:
        chosen = scores > 0
        if self.top_label:
            chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
        return chosen

    def _cost(self, size: Size) -> Cost:
        pairs = size.n_train**2
        return Cost(5e-9 * pairs * size.n_labels, memory=min(12 * pairs, _LARGEST_GRAM + GIB))
