import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import nnls
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils import check_random_state
from sklearn.utils.extmath import randomized_svd

from insdif_cli.arrays import Bools, Floats, Matrix, dense
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.costs import Cost, Size
from insdif_cli.learners._core.parameters import Seed
from insdif_cli.learners.base import Classifier, Probabilistic, sparse_if_thin
from insdif_cli.learners.br import BinaryRelevance
from insdif_cli.learners.forest import Forest
from insdif_cli.learners.ridge import KernelRidge

_PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
_MOST_EXACT, _CENTRES = 16_000, 2_000  # ridge's examples, and past that its centres
_MOST_LABELS_FOR_LOGISTIC = 500
_FOLDS, _QUANTILES = 4, 256
_WIDE = 400  # features
_MOST_TRIED, _MOST_DRAWS = 100, 32_000  # features at a split, and examples for a tree
_AXES = 64  # of the first stage's scores, that the second sees


@dataclass(eq=False, repr=False)
class Blend(Probabilistic, Classifier):
    """Two kernel ridges, a forest and logistic regression, weighed by their held-out scores.

    It has nothing to tune. The score estimates a label's probability, and those above 1/2 are
    predicted. One ridge and the logistic member see a *view* of the features: for sparse data
    TF-IDF of their square roots, and otherwise their quantiles, or for logistic their z-scores.
    On wide sparse data, half of the score is a third ridge's, fitted on the others' held-out
    scores for all labels.

    Args:
        random_state: the seed; a run passes its own.

    Attributes:
        members_: the fitted learners, by name.
        weights_: their weights, in the same order, shape (members,).
    """

    random_state: Seed = None

    _form = staticmethod(sparse_if_thin)

    def _fit(self, features: Matrix, labels: Bools) -> None:
        rng, self.is_thin_ = check_random_state(self.random_state), sparse.issparse(features)
        self._fit_view(features)
        self.members_, held_out = self._members(features.shape, labels.shape[1], self.is_thin_), []
        for name, inputs in self._inputs(features):
            member = self.members_[name].set_params(random_state=rng.randint(2**31))
            own = getattr(member.fit(inputs, labels), "_held_out", None)
            own = _by_folds(member, inputs, labels, rng) if own is None else own
            held_out.append(_as_shares(member, own).astype(np.float32).ravel())
            member._held_out = None
        self.weights_ = _least_squares_weights(held_out, labels.ravel())
        self._held_out = np.reshape(sum(map(np.multiply, self.weights_, held_out)), labels.shape)
        del held_out
        # With few features, similar examples abound, and a second stage learns to read an
        # example's labels from how its held-out scores differ from theirs. For the same reason
        # its own held-out scores are too good, and choose neither a weight nor a cut.
        if self.is_thin_ and features.shape[1] > _WIDE:
            self._fit_second_stage(labels, rng)

    def _fit_second_stage(self, labels: Bools, rng: np.random.RandomState) -> None:
        shares = np.maximum(self._held_out, 0)
        shares -= shares.mean(axis=0)
        self.axes_ = randomized_svd(shares, _AXES, random_state=rng)[2].T
        second = clone(self.members_["ridge"]).set_params(random_state=rng.randint(2**31))
        second.fit(self._on_axes(self._held_out), labels)._held_out = None
        self.members_["second_stage"], self.weights_ = second, np.append(self.weights_, 1) / 2

    def _on_axes(self, scores: Floats) -> Floats:
        return np.maximum(scores, 0) @ self.axes_

    def _scores(self, features: Matrix) -> Floats:
        scores = np.zeros((features.shape[0], len(self.classes_)))
        for weight, (name, inputs) in zip(self.weights_, self._inputs(features), strict=False):
            if weight:
                member = self.members_[name]
                scores += weight * _as_shares(member, member.decision_function(inputs))
        if second := self.members_.get("second_stage"):
            scores += _as_shares(second, second.decision_function(self._on_axes(2 * scores))) / 2
        return scores

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > 0.5

    @property
    def _diagnostics(self) -> dict[str, float]:
        pairs = zip(self.members_, self.weights_.tolist(), strict=True)
        return {f"{name}_weight": weight for name, weight in pairs}

    @staticmethod
    def _members(shape: tuple[int, int], n_labels: int, is_thin: bool) -> dict[str, Any]:
        (count, width), share = shape, None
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
            view = np.column_stack(list(map(_quantile_of, columns, self.quantiles_)))
            linear = columns.T / self.deviations_ * math.sqrt(3 / len(columns))
        inputs = {"ridge": features, "view_ridge": view, "forest": features, "logistic": linear}
        return ((name, inputs[name]) for name in self.members_ if name in inputs)

    def _cost(self, size: Size) -> Cost:
        members = self._members((size.n_train, size.n_features), size.n_labels, False).values()
        costs = [member._cost(size) for member in members]
        held_out = 40 * size.n_train * size.n_labels
        return Cost(
            2 * sum(each.seconds for each in costs), held_out + max(c.memory for c in costs)
        )


def _quantile_of(values: Floats, quantiles: Floats) -> Floats:
    """A value that spans several quantiles gets the middle one."""
    levels = np.linspace(0, 1, len(quantiles))
    return (
        np.interp(values, quantiles, levels) - np.interp(-values, -quantiles[::-1], -levels[::-1])
    ) / 2


def _as_shares(member: Classifier, scores: Floats) -> Floats:
    """Ridge's targets are -1 and +1, and the others' 0 and 1."""
    return (scores + 1) / 2 if isinstance(member, KernelRidge) else scores


def _by_folds(member: Any, inputs: Matrix, labels: Bools, rng: np.random.RandomState) -> Floats:
    scores, fold = np.full(labels.shape, 0.5), rng.permutation(len(labels)) % _FOLDS

    def hold_out(is_out: Bools) -> None:
        if not is_out.all():
            fitted = clone(member).fit(inputs[~is_out], labels[~is_out])
            scores[is_out] = fitted.decision_function(inputs[is_out])

    threads.for_each(hold_out, (fold == number for number in range(min(_FOLDS, len(labels)))))
    return scores


def _least_squares_weights(columns: list[Any], truth: Any) -> Floats:
    """Not negative. From the columns' products, so that they are never copied side by side."""
    products = np.array(
        [[np.einsum("i,i", a, b, dtype=float) for b in (*columns, truth)] for a in columns]
    )
    # The small ridge shares a weight evenly among members that agree.
    gram = products[:, :-1] + (1e-9 * products[:, :-1].trace() + 1e-30) * np.eye(len(columns))
    factor = np.linalg.cholesky(gram)
    weights = nnls(factor.T, np.linalg.solve(factor, products[:, -1]))[0]
    return weights if weights.any() else np.full(len(columns), 1 / len(columns))
