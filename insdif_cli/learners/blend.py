import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import RandomState
from scipy import sparse
from scipy.optimize import nnls
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils import check_random_state
from sklearn.utils.extmath import randomized_svd

from insdif_cli.arrays import Bools, Floats, Matrix, Split, dense
from insdif_cli.learners._core.memory import Size
from insdif_cli.learners._core.out_of_fold import cross_val_predict, shuffled_folds
from insdif_cli.learners._core.validation import Seed
from insdif_cli.learners._geometry.quantiles import quantile_of
from insdif_cli.learners.base import Classifier, OofScores, Probabilistic, choose_storage
from insdif_cli.learners.br import BinaryRelevance
from insdif_cli.learners.forest import Forest
from insdif_cli.learners.ridge import KernelRidge

_PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
_MOST_EXACT, _CENTRES = 16_000, 2_000  # ridge's examples, and past that its centres
_MOST_LABELS_FOR_LOGISTIC = 500
_FOLDS = 4
_QUANTILES = 256
_WIDE = 400  # features
_MOST_TRIED, _MOST_DRAWS = 100, 32_000  # features at a split, and examples for a tree
_AXES = 64  # of the first stage's scores, that the second sees


@dataclass(eq=False, repr=False)
class Blend(Probabilistic, Classifier):
    """Two kernel ridges, a forest and logistic regression, weighed by their out-of-fold scores.

    It has nothing to tune. The score is a least-squares estimate of the 0/1 label, so it may be
    negative. Labels above 1/2 are predicted. One ridge and the logistic member see a *view* of the
    features: for sparse data TF-IDF of their square roots, and otherwise their quantiles, or for
    logistic their z-scores. On wide sparse data, half of the score is a third ridge's, fitted on
    the others' out-of-fold scores for all labels.

    Args:
        random_state: the seed; a run passes its own.

    Attributes:
        members_: the fitted learners, by name.
        weights_: their weights, in the same order, shape (members,).
    """

    random_state: Seed = None

    _title = "Blend"
    _description = (
        "is insdif's unpublished blend of kernel ridges, a forest and logistic regression"
    )
    _form = staticmethod(choose_storage)
    _takes = ("observed",)

    def _fit(self, features: Matrix, labels: Bools, observed: Bools | None = None) -> OofScores:
        """An unknown label is taken for absent, which lowers its scores by its unknown share."""
        self.known_shares_ = np.ones(labels.shape[1])
        if observed is not None:
            self.known_shares_ = np.maximum(observed.sum(axis=0), 1) / len(labels)
        rng = check_random_state(self.random_state)
        self.is_thin_ = sparse.issparse(features)
        self._fit_view(features)
        self.members_ = self._members(features.shape, labels.shape[1], self.is_thin_)
        columns = []
        for name, inputs in self._inputs(features):
            member = self.members_[name].set_params(random_state=rng.randint(2**31))
            scores = _on_unit_scale(member, _fit_member(member, inputs, labels, rng))
            columns.append(scores.astype(np.float32).ravel())
        self.weights_ = _least_squares_weights(columns, labels.ravel())
        oof_scores = np.reshape(sum(map(np.multiply, self.weights_, columns)), labels.shape)
        del columns, scores
        # With few features, similar examples abound, and a second stage learns to read an
        # example's labels from how its out-of-fold scores differ from theirs. For the same reason
        # its own out-of-fold scores are too good, and choose neither a weight nor a threshold.
        if self.is_thin_ and features.shape[1] > _WIDE:
            self._fit_second_stage(oof_scores, labels, rng)
        return lambda: oof_scores if observed is None else oof_scores / self.known_shares_

    def _fit_second_stage(self, oof_scores: Floats, labels: Bools, rng: RandomState) -> None:
        centred = np.maximum(oof_scores, 0)
        centred -= centred.mean(axis=0)
        self.axes_ = randomized_svd(centred, _AXES, random_state=rng)[2].T
        second = clone(self.members_["ridge"]).set_params(random_state=rng.randint(2**31))
        self.members_["second_stage"] = second.fit(self._on_axes(oof_scores), labels)
        self.weights_ = np.append(self.weights_, 1) / 2

    def _on_axes(self, scores: Floats) -> Floats:
        return np.maximum(scores, 0) @ self.axes_

    def _scores(self, features: Matrix) -> Floats:
        scores = np.zeros((features.shape[0], self._n_labels))
        for weight, (name, inputs) in zip(self.weights_, self._inputs(features), strict=False):
            if weight:
                member = self.members_[name]
                scores += weight * _on_unit_scale(member, member.decision_function(inputs))
        if second := self.members_.get("second_stage"):
            scores += (
                _on_unit_scale(second, second.decision_function(self._on_axes(2 * scores))) / 2
            )
        return scores / self.known_shares_

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > 0.5

    @property
    def _diagnostics(self) -> dict[str, float]:
        pairs = zip(self.members_, self.weights_.tolist(), strict=True)
        return {f"{name}_weight": weight for name, weight in pairs}

    @staticmethod
    def _members(shape: tuple[int, int], n_labels: int, is_thin: bool) -> dict[str, Any]:
        count, width = shape
        share = None
        centres = _MOST_EXACT if count <= _MOST_EXACT else _CENTRES
        ridge = KernelRidge(_PENALTIES, max_centres=centres, solver="sampled")
        # Most of a sparse row is zeros, so a few features at random would seldom split it.
        if is_thin and _WIDE < width < _MOST_TRIED**2:
            share = min(0.05, _MOST_TRIED / width)
        forest = Forest(max_features=share, max_samples=min(1, _MOST_DRAWS / count))
        members = {"ridge": ridge, "view_ridge": clone(ridge), "forest": forest}
        return members | (
            {"logistic": BinaryRelevance()} if n_labels <= _MOST_LABELS_FOR_LOGISTIC else {}
        )

    def _fit_view(self, features: Matrix) -> None:
        if self.is_thin_:
            filled = np.bincount(features.indices, minlength=features.shape[1])
            self.idf_ = np.log((1 + features.shape[0]) / (1 + filled)) + 1
        else:
            levels = np.linspace(0, 1, min(_QUANTILES, len(features)))
            self.quantiles_ = np.maximum.accumulate(np.quantile(features, levels, axis=0)).T
            self.deviations_ = StandardScaler().fit(features).scale_

    def _inputs(self, features: Matrix) -> Iterator[tuple[str, Matrix]]:
        """Scaling the logistic member's features by sqrt(C) is the same as a penalty of C."""
        if self.is_thin_:
            view = sparse.csr_matrix(features, copy=True)
            view.data = np.sign(view.data) * np.sqrt(np.abs(view.data)) * self.idf_[view.indices]
            view = normalize(view)
            linear = view * math.sqrt(10)
        else:
            columns = dense(features).T
            view = np.column_stack(list(map(quantile_of, columns, self.quantiles_)))
            linear = columns.T / self.deviations_ * math.sqrt(3 / len(columns))
        inputs = {"ridge": features, "view_ridge": view, "forest": features, "logistic": linear}
        return ((name, inputs[name]) for name in self.members_ if name in inputs)

    def _memory(self, size: Size) -> float:
        members = self._members((size.n_train, size.n_features), size.n_labels, False).values()
        return 40 * size.n_train * size.n_labels + max(each._memory(size) for each in members)


def _on_unit_scale(member: Classifier, scores: Floats) -> Floats:
    """Ridge's targets are -1 and +1, and the others' 0 and 1."""
    return (scores + 1) / 2 if isinstance(member, KernelRidge) else scores


def _fit_member(member: Any, inputs: Matrix, labels: Bools, rng: RandomState) -> Floats:
    """Fit it, and return its out-of-fold scores."""
    if shortcut := member._fit_for_oof_scores(inputs, labels):
        return shortcut()
    count = len(labels)
    if count == 1:
        return np.full(labels.shape, 0.5)

    def fit_and_score(split: Split) -> Floats:
        fitted = clone(member).fit(inputs[split.train], labels[split.train])
        return fitted.decision_function(inputs[split.test])

    splits = shuffled_folds(np.arange(count), _FOLDS, rng)
    return cross_val_predict(fit_and_score, splits, in_threads=True)[1]


def _least_squares_weights(columns: list[Any], truth: Any) -> Floats:
    """Solve non-negative least squares from the columns' products, so that none is copied."""
    products = np.array(
        [[np.einsum("i,i", a, b, dtype=float) for b in (*columns, truth)] for a in columns]
    )
    # The small ridge shares a weight evenly among members that agree.
    gram = products[:, :-1] + (1e-9 * products[:, :-1].trace() + 1e-30) * np.eye(len(columns))
    factor = np.linalg.cholesky(gram)
    weights = nnls(factor.T, np.linalg.solve(factor, products[:, -1]))[0]
    return weights if weights.any() else np.full(len(columns), 1 / len(columns))
