import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.svm import SVC
from sklearn.utils.extmath import row_norms

from insdif_cli.arrays import Bools, Floats, Matrix, dense
from insdif_cli.errors import InputError
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import GIB, Size, available_memory
from insdif_cli.learners._core.offsets import offsets_of, without_offsets
from insdif_cli.learners._core.validation import Flag, Positive
from insdif_cli.learners._geometry.distances import Points, fill_symmetric
from insdif_cli.learners._svm import smo
from insdif_cli.learners.base import HOW_TO_SCALE, Classifier

Hyperplane = tuple[Floats, float]  # each example's signed weight, and the bias
_LARGEST_GRAM = 4 * GIB
_MOST_STEPS = 10_000_000  # libsvm's own limit, which scikit-learn lifts


@dataclass(eq=False, repr=False)
class BSVM(Classifier):
    """BSVM: one linear support vector machine per label.

    Args:
        C: the penalty; by default 1 / (mean |x|)^2, as SVMlight.
        top_label: predict the top label where none is above 0; matched to the paper.
        tol: the solver's tolerance.

    Attributes:
        C_: the penalty used.
        coef_, intercept_: the hyperplanes, shapes (labels, features) and (labels,).
    """

    C: Positive | None = None
    _: KW_ONLY
    top_label: Flag = True
    tol: Positive = 1e-3

    _title = "BSVM"
    _description = "fits a linear SVM for each label"
    _dense_from = 0.1
    _bytes_per_cell = 12

    @property
    def _depends_on_origin(self) -> bool:  # type: ignore[override]
        return self.C is None

    @property
    def _depends_on_scale(self) -> bool:  # type: ignore[override]
        return self.C is not None

    def _fit(self, features: Matrix, labels: Bools) -> None:
        if self.top_label and (empty := np.mean(~labels.any(axis=1))):
            warnings.warn(
                "BSVM predicts at least one label, but some training examples have none "
                f"(about {max(1, round(100 * empty))}%). Set `top_label: false` for such data.",
                stacklevel=4,
            )
        self.C_ = float(self.C or 1 / (row_norms(features).mean() ** 2 or 1))
        offsets = offsets_of(features)  # the bias is free, so moving the origin changes nothing
        features = without_offsets(features, offsets)
        duals = np.zeros(labels.shape)
        self.intercept_ = np.where(labels[0], 1.0, -1.0)  # stands for a label with one class
        varying = np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0))
        has_room = 4 * len(labels) ** 2 <= min(_LARGEST_GRAM, available_memory() / 2)
        solver = self._on_gram(features) if has_room else partial(self._by_libsvm, features)
        for label, found in zip(varying, threads.mapped(solver, labels.T[varying]), strict=True):
            if found is None:
                raise InputError(
                    f"BSVM did not converge in {_MOST_STEPS:,} steps with C={self.C_:g}, on "
                    f"features as large as {abs(features).max():.3g}. {HOW_TO_SCALE}"
                )
            duals[:, label], self.intercept_[label] = found
        self.coef_ = np.asarray(features.T @ duals).T
        self.intercept_ -= self.coef_ @ offsets

    def _on_gram(self, features: Matrix) -> Callable[[Bools], Hyperplane | None]:
        """Return a solver that shares one Gram matrix among the labels."""
        points = Points(features)
        # A power of two, which changes no digit, keeps the products within single precision.
        scale = 2.0 ** -np.frexp(points.squared_norms.max())[1]
        gram: Any = np.zeros((len(points), smo.padded(len(points))), np.float32)
        fill_symmetric(gram, points, lambda a, b: scale * a.products(b), mirror=True)
        diagonal = scale * points.squared_norms

        def solve(is_on: Bools) -> Hyperplane | None:
            found = smo.solve(gram, diagonal, is_on, self.C_ / scale, self.tol, _MOST_STEPS)
            return found and (scale * found[0], found[1])

        return solve

    def _by_libsvm(self, features: Matrix, is_on: Bools) -> Hyperplane | None:
        """It computes the same products as it goes."""
        machine = SVC(C=self.C_, tol=self.tol, kernel="linear", gamma=1.0, random_state=0)
        duals = np.zeros(len(is_on))
        if machine.set_params(max_iter=_MOST_STEPS).fit(features, is_on).fit_status_:
            return None
        duals[machine.support_] = dense(machine.dual_coef_).ravel()
        return duals, machine.intercept_[0]

    def _scores(self, features: Matrix) -> Floats:
        return features @ self.coef_.T + self.intercept_

    def _label_sets(self, scores: Floats) -> Bools:
        chosen = scores > 0
        if self.top_label:
            chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
        return chosen

    def _memory(self, size: Size) -> float:
        return min(4 * size.n_train**2, _LARGEST_GRAM)
