"""Learners that reduce a multi-label problem to single-label ones, for any base classifier."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state, get_tags

from insdif_cli.arrays import Bools, Floats, Indices, Matrix, canonical_csr, dense
from insdif_cli.errors import InputError
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._reduction.logistic import fit_logistic
from insdif_cli.learners.base import Classifier, choose_storage, with_constants_outside


class Problems(NamedTuple):
    """Single-label problems on the same examples."""

    features: Matrix
    classes: Indices  # problems x examples, numbered from 0
    widths: Indices | None = None  # how many of the features each uses, if not all
    repeats: Indices | None = None  # how often each example counts, if not once


class Reduction(Classifier):
    """With the default base, the problems' weights are kept as arrays, which a model file can hold.

    Attributes:
        constants_: each problem's class if it has only one, and else -1.
        coef_, starts_: the default base's weights, intercept last; each problem's first row.
        estimators_: the fitted copies of another base.
    """

    estimator: Any
    C: float | None
    class_weight: str | None
    random_state: Any

    _depends_on_scale = True

    def _form(self, features: Matrix) -> Matrix:
        if self.estimator is None:
            return choose_storage(features)
        takes_sparse = (
            not isinstance(self.estimator, BaseEstimator)
            or get_tags(self.estimator).input_tags.sparse
        )
        return (
            canonical_csr(features)
            if sparse.issparse(features) and takes_sparse
            else dense(features)
        )

    def _fit_problems(self, groups: Iterable[Problems]) -> None:
        for name in ("C", "class_weight"):
            if getattr(self, name) is not None and self.estimator is not None:
                problem = f"{name} is the default base's. For another, set estimator__{name}."
                raise InputError(problem, key=name)
        rng = check_random_state(self.random_state)
        constants = []
        models = list[Any]()
        for features, classes, widths, repeats in groups:
            count = features.shape[0]
            width = features.shape[-1]
            only_classes = np.where((classes == classes[:, :1]).all(axis=1), classes[:, 0], -1)
            widths = np.full(len(classes), width) if widths is None else widths
            constants.append(only_classes)
            if self.estimator is None:
                rows = int(classes.max(axis=1).sum())
                require_memory(
                    32 * rows * width, f"{rows:,} x {width:,} weights", "Use fewer labels."
                )
                weights = np.ones(count) if repeats is None else repeats.astype(float)
                weights *= self.C or 1  # a loss that is C times as large is a penalty of 1 / C
                models += fit_logistic(
                    features,
                    classes * (only_classes < 0)[:, None],
                    widths,
                    weights,
                    bool(self.class_weight),
                )
                continue
            if repeats is not None:
                rows_drawn = np.repeat(np.arange(count), repeats)
                features = features[rows_drawn]
                classes = classes[:, rows_drawn]
            for target, used, constant in zip(classes, widths, only_classes, strict=True):
                inputs = features if used == width else features[:, :used]
                models.append(self._base(rng).fit(inputs, target) if constant < 0 else None)
        self.constants_ = np.concatenate(constants)
        if self.estimator is None:
            self.starts_ = np.cumsum([0, *map(len, models)])
            self.coef_ = np.vstack(models)
        else:
            self.estimators_ = models

    @staticmethod
    def _default_base() -> Any:
        return LogisticRegression(max_iter=1000)

    def _base(self, rng: np.random.RandomState) -> Any:
        model = clone(self.estimator, safe=False)
        params = model.get_params() if hasattr(model, "get_params") else {}
        unset = [k for k, v in params.items() if k.endswith("random_state") and v is None]
        return model.set_params(**{k: rng.randint(2**31) for k in unset}) if unset else model

    @property
    def _has_margins(self) -> bool:
        """Whether the base's threshold is 0, and not 1/2."""
        base = self.estimator
        return hasattr(base, "decision_function") and not hasattr(base, "predict_proba")

    def _binary_scores(self, problem: int, features: Matrix, known: Bools | None = None) -> Floats:
        """`known` holds the labels that a chain has decided so far."""
        if (constant := self.constants_[problem]) >= 0:
            return np.full(
                features.shape[0], constant - 0.5 if self._has_margins else float(constant)
            )
        if self.estimator is None:
            weights = self.coef_[self.starts_[problem]]
            width = features.shape[1]
            margins = features @ weights[:width] + weights[-1]
            if known is not None:
                margins += known @ weights[width : width + known.shape[1]]
            return expit(margins)
        model = self.estimators_[problem]
        inputs = features if known is None else beside(features, known)
        if hasattr(model, "predict_proba"):
            return np.asarray(model.predict_proba(inputs))[:, 1]
        return np.ravel(
            model.decision_function(inputs) if self._has_margins else model.predict(inputs)
        )

    def _with_constants_outside(self, scores: Floats, constants: Indices) -> Floats:
        return (
            with_constants_outside(scores, constants >= 0, constants > 0)
            if self._has_margins
            else scores
        )

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > (0 if self._has_margins else 0.5)

    def _memory(self, size: Size) -> float:
        """Return the bytes for one problem for each label."""
        return 16 * size.n_labels * size.n_features

    def _chain_scores(self, first: int, order: Indices, features: Matrix) -> Floats:
        """Return the scores of the chain whose problems start at `first`."""
        scores = np.empty((features.shape[0], len(order)))
        known = np.empty(scores.shape, bool, order="F")
        for place, label in enumerate(order):
            scores[:, label] = self._binary_scores(first + place, features, known[:, :place])
            known[:, place] = Reduction._label_sets(self, scores[:, label])
        return scores


def chain_problems(features: Matrix, labels: Bools, order: Indices) -> Problems:
    """Pose each label in turn, with the true labels before it as further features."""
    widths = features.shape[1] + np.arange(len(order))
    return Problems(
        beside(features, labels[:, order[:-1]]), labels.T[order].astype(np.intp), widths
    )


def beside(features: Matrix, labels: Bools) -> Matrix:
    if sparse.issparse(features):
        return sparse.hstack([features, sparse.csr_matrix(labels, dtype=float)], "csr")
    return np.hstack([features, labels])
