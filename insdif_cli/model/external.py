"""Running a user's estimator: its own copy of the data in, checked matrices out."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from insdif_cli.arrays import (
    MANY_LABELS,
    Bools,
    Floats,
    Indices,
    Matrix,
    Outputs,
    as_labels,
    dense,
    mask_for,
    stored_values,
)
from insdif_cli.errors import InputError
from insdif_cli.learners._core.memory import require_memory

OUTPUTS = ("decision_function", "predict_proba", "predict")


class External:
    """A multi-label estimator from outside the package."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make

    def fit(self, features: Matrix, labels: Bools, observed: Bools | None = None) -> None:
        self._is_ever_on = labels.sum(axis=0) > 0
        self._n_classes = len(np.unique(labels))
        self._model = self.make()
        mask = mask_for(self._model.fit, labels, observed)
        self._model.fit(input_for(self._model, features), labels.astype(int), **mask)

    @property
    def history_(self) -> Any:
        return getattr(getattr(self, "_model", None), "history_", None)

    def outputs(self, features: Matrix) -> Outputs:
        model = self._model
        shape = (features.shape[0], len(self._is_ever_on))
        scores = predictions = None
        if name := score_method(model):
            raw = getattr(model, name)(input_for(model, features))
            # With few labels, as in scikit-multilearn, a sparse matrix only leaves its zeros out.
            is_partial = sparse.issparse(raw) and shape[1] > MANY_LABELS
            matrix = (
                sparse.csr_matrix(raw, dtype=float)
                if is_partial
                else self._as_matrix(raw, shape[1], name)
            )
            scores = _checked(matrix, shape, name)
        if hasattr(model, "predict"):
            predictions = _predictions(model, features, shape)
            predictions = sparse.csr_matrix(predictions) if sparse.issparse(scores) else predictions
        return scores, predictions

    def _as_matrix(self, raw: Any, n_labels: int, name: str) -> Floats:
        """scikit-learn gives a list with a matrix per label, and a column per class seen."""
        is_list = isinstance(raw, list | tuple) or getattr(raw, "ndim", 2) == 3
        if is_list and len(raw) == n_labels and all(np.ndim(part) == 2 for part in raw):
            parts = [_numbers(part, "the list of scores") for part in raw]
        else:
            parts = [_numbers(raw, "the scores")]
            # Given one label, a classifier sees a single-label problem, and gives its classes.
            has_classes = hasattr(self._model, "classes_") and name == "predict_proba"
            n_classes = self._n_classes if has_classes else 2
            if n_labels > 1 or parts[0].shape[1:] != (n_classes,):
                return parts[0]
        if len({len(part) for part in parts}) > 1 or any(p.shape[1] not in (1, 2) for p in parts):
            shapes = ", ".join(str(part.shape) for part in parts[:4])
            raise InputError(f"Each label's scores must be examples x classes, not {shapes}.")
        # With one class in training, the only column is that class's.
        columns = [
            part[:, -1] * (part.shape[1] == 2 or is_ever_on)
            for part, is_ever_on in zip(parts, self._is_ever_on, strict=True)
        ]
        return np.column_stack(columns)


class OneVsRest(External):
    """A single-label classifier from outside the package, as the base of binary relevance.

    scikit-learn's wrapper scores a label that never occurs as 0, which outranks every negative
    margin. Here such a label ranks last.
    """

    def fit(self, features: Matrix, labels: Bools, observed: Bools | None = None) -> None:
        from insdif_cli.learners.br import BinaryRelevance  # which imports Numba

        self._reduction = BinaryRelevance(_Base(self.make))
        self._reduction._fit(features, labels)  # past its checks, since the features may be texts

    def outputs(self, features: Matrix) -> Outputs:
        example = self.make()
        reduction = self._reduction
        scores = reduction._scores(features) if score_method(example) else None
        if not hasattr(example, "predict"):
            return scores, None
        predictions = np.tile(reduction.constants_ > 0, (features.shape[0], 1))
        for label in np.flatnonzero(reduction.constants_ < 0):
            predictions[:, label] = reduction.estimators_[label].predict(features)
        return scores, predictions


class _Base:
    """One label's classifier, whose outputs are checked."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    def __deepcopy__(self, _: object) -> "_Base":
        return _Base(self._make)

    def fit(self, features: Matrix, target: Indices) -> Self:
        self._model = self._make()
        self._model.fit(input_for(self._model, features), target.astype(int))
        return self

    def decision_function(self, features: Matrix) -> Floats:
        name = score_method(self._model) or ""
        raw = _numbers(getattr(self._model, name)(input_for(self._model, features)), name)
        return _checked(raw[:, 1] if raw.shape[1:] == (2,) else raw, (features.shape[0], 1), name)

    def predict(self, features: Matrix) -> Bools:
        return _predictions(self._model, features, (features.shape[0], 1))[:, 0]


def score_method(model: Any) -> str | None:
    return next((name for name in OUTPUTS[:2] if hasattr(model, name)), None)


def _predictions(model: Any, features: Matrix, shape: tuple[int, int]) -> Bools:
    raw = _numbers(model.predict(input_for(model, features)), "predict")
    return as_labels(_checked(raw, shape, "predict"), "predict's output")


def input_for(model: Any, features: Matrix) -> Matrix:
    """Return a copy, so that nothing the estimator does to it reaches anyone else."""
    if not sparse.issparse(features) or _accepts_sparse(model):
        return features.copy()
    require_memory(
        8 * features.shape[0] * features.shape[1],
        f"A dense copy of the sparse features for {type(model).__name__}",
        "If it can take a CSR matrix, give the class `accepts_sparse = True`.",
    )
    return dense(features)


def _accepts_sparse(model: Any) -> bool:
    by_tags = isinstance(model, BaseEstimator) and get_tags(model).input_tags.sparse
    return bool(getattr(model, "accepts_sparse", by_tags))


def _numbers(raw: Any, name: str) -> Floats:
    try:
        if raw is None:
            raise TypeError("it is None")
        return dense(raw).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot read {name} as a matrix of numbers: {error}.") from None


def _checked(values: Floats, shape: tuple[int, int], name: str) -> Floats:
    if values.shape != shape and not (shape[1] == 1 and values.shape == shape[:1]):
        hint = (
            " For a single-label classifier, set `one_vs_rest: true`." if values.ndim == 1 else ""
        )
        raise InputError(f"{name} gave shape {values.shape}, not examples x labels {shape}.{hint}")
    if not np.isfinite(stored_values(values)).all():
        raise InputError(f"{name} gave values that are not finite (NaN or infinity).")
    return values.reshape(shape)
