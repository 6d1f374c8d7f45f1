"""Running a user's estimator: its own copy of the data in, checked matrices out."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from insdif_cli.arrays import Bools, Floats, Matrix, as_labels, dense
from insdif_cli.errors import InputError
from insdif_cli.experiment.outcome import Outputs
from insdif_cli.learners._core.costs import require_memory
from insdif_cli.learners.base import with_constants_outside

OUTPUTS = ("decision_function", "predict_proba", "predict")


class Foreign:
    """A multi-label estimator from outside the package."""

    def __init__(self, factory: Callable[..., Any], params: dict[str, Any]) -> None:
        self._factory, self._params = factory, params

    def make(self) -> Any:
        return self._factory(**deepcopy(self._params))

    def fit(self, features: Matrix, labels: Bools) -> None:
        self._labels, self._model = labels, self.make()
        self._model.fit(_input_for(self._model, features), labels.astype(int))

    def outputs(self, features: Matrix) -> Outputs:
        model, shape = self._model, (features.shape[0], self._labels.shape[1])
        scores = predictions = None
        if name := _score_method(model):
            raw = getattr(model, name)(_input_for(model, features))
            scores = _checked(self._as_matrix(raw, shape[1], name), shape, name)
        if hasattr(model, "predict"):
            predictions = _predictions(model, features, shape)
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
            n_classes = len(np.unique(self._labels)) if has_classes else 2
            if n_labels > 1 or parts[0].shape[1:] != (n_classes,):
                return parts[0]
        if len({len(part) for part in parts}) > 1 or any(p.shape[1] not in (1, 2) for p in parts):
            shapes = ", ".join(str(part.shape) for part in parts[:4])
            raise InputError(f"Each label's scores must be examples x classes, not {shapes}.")
        # With one class in training, the only column is that class's.
        never_on = self._labels.sum(axis=0) == 0
        columns = [
            part[:, -1] * (part.shape[1] == 2 or not off)
            for part, off in zip(parts, never_on, strict=True)
        ]
        return np.column_stack(columns)


class OneVsRest(Foreign):
    """A single-label classifier, fitted once for each label.

    scikit-learn's wrapper scores a label that never occurs as 0, which outranks every negative
    margin. Here such a label ranks last.
    """

    def fit(self, features: Matrix, labels: Bools) -> None:
        self._always, self._models = labels.min(axis=0), {}
        for label in np.flatnonzero(labels.any(axis=0) & ~self._always):
            model = self._models[label] = self.make()
            model.fit(_input_for(model, features), labels[:, label].astype(int))

    def outputs(self, features: Matrix) -> Outputs:
        example, shape = self.make(), (features.shape[0], 1)
        name, has_predict = _score_method(example), hasattr(example, "predict")
        predictions = np.tile(self._always, shape)
        scores = np.zeros(predictions.shape)
        for label, model in self._models.items():
            if name:
                raw = _numbers(getattr(model, name)(_input_for(model, features)), name)
                for_positive = raw[:, 1] if raw.shape[1:] == (2,) else raw
                scores[:, [label]] = _checked(for_positive, shape, name)
            if has_predict:
                predictions[:, [label]] = _predictions(model, features, shape)
        is_constant = ~np.isin(np.arange(len(self._always)), list(self._models))
        scores = with_constants_outside(scores, is_constant, self._always)
        return scores if name else None, predictions if has_predict else None


def _score_method(model: Any) -> str | None:
    return next((name for name in OUTPUTS[:2] if hasattr(model, name)), None)


def _predictions(model: Any, features: Matrix, shape: tuple[int, int]) -> Bools:
    raw = _numbers(model.predict(_input_for(model, features)), "predict")
    return as_labels(_checked(raw, shape, "predict"), "predict's output")


def _input_for(model: Any, features: Matrix) -> Matrix:
    """A copy, so that nothing the estimator does to it reaches anyone else."""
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
    if not np.isfinite(values).all():
        raise InputError(f"{name} gave values that are not finite (NaN or infinity).")
    return values.reshape(shape)
