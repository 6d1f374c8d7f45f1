"""The one fitted object, from a file's columns to label sets."""

import os
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import joblib
import numpy as np
from pydantic import ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from insdif_cli.arrays import (
    Bools,
    Floats,
    Outputs,
    names_by_row,
    row_blocks,
    stored_values,
    top_k,
)
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.hashing import feature_keys
from insdif_cli.datasets.memory import from_memory, labels_in_memory, read_memory
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.files import user_path
from insdif_cli.learners._core import threads
from insdif_cli.learners.base import (
    multi_label_tags,
    scores_and_predictions,
    to_probability,
    usual_score,
)
from insdif_cli.model import embeddings, fitting, reading
from insdif_cli.model.build import build
from insdif_cli.model.calibration import Calibration
from insdif_cli.model.check import check
from insdif_cli.model.decision import Rule, decide
from insdif_cli.model.evaluation import Evaluation
from insdif_cli.model.external import External, score_method
from insdif_cli.model.features.categories import unseen_note
from insdif_cli.model.features.pipeline import Features
from insdif_cli.model.settings import AUTO, MethodSettings, Params, learner_fields
from insdif_cli.model.tally import Tally

_SETTINGS = (
    "scale",
    "threshold",
    "tune",
    "one_vs_rest",
    "raw_text",
    "text",
    "encoder",
    "calibrate",
)
_COLUMNS = ("text_column", "time_column", "group_column")
_SPARSE_ROWS = 4096  # that are scored at a time, where the labels cost nothing


def _has_probabilities(model: "Model") -> bool:
    if model._method().calibrate:
        return True
    if not hasattr(model, "learner_") and model._method().is_auto:
        return False
    learner = model.learner_ if hasattr(model, "learner_") else build(model._method(), 0, {})
    if isinstance(learner, External):
        return score_method(learner.make()) == "predict_proba"
    return hasattr(learner, "predict_proba")


@dataclass(eq=False, repr=False)
class Model(ClassifierMixin, BaseEstimator):
    """A scikit-learn estimator of all that is fitted: features, a learner and any threshold.

    `train` fits one to a whole file, and each trial of `run` fits one to a split's training rows.

    Args:
        learner: auto, a built-in learner's name, or a class or an estimator.
        params: the learner's parameters.
        scale: none, minmax, standard or l2.
        threshold: micro_f1, macro_f1, cardinality, a number, or such as `{"precision": 0.9}`. By
            default the learner decides, and auto takes micro_f1.
        calibrate: turn the scores into probabilities. By default only auto does.
        tune: a `grid`, with any `metric` and `folds`, as in a config.
        one_vs_rest: fit a single-label classifier for each label.
        raw_text: give the learner the texts themselves.
        text: the terms of a text: words, or words+characters.
        encoder: a sentence-transformers model, by its name on the hub or its folder.
        text_column: the column of free text, or several to join, where X is a frame.
        time_column: its column of dates, so that no inner fold trains on the future.
        group_column: its column whose rows stay in one inner fold.
        random_state: the seed of the learner and of the inner folds.
        jobs: the cores to fit on, by default all.

    Attributes:
        label_names: a name for each column of its outputs.
        learner_: the fitted learner.
        best_params_: the parameters that `tune` chose.
        thresholds_: with a `threshold`, each label's, shape (labels,). Otherwise None.
        validation: the `Evaluation` that estimates its quality, from the training rows. It is
            None unless the learner is auto, or a precision or a report was asked for.
    """

    learner: Any = AUTO
    _: KW_ONLY
    params: Params | None = None
    scale: str = "none"
    threshold: Rule = None
    calibrate: bool | None = None
    tune: Any = None
    one_vs_rest: bool = False
    raw_text: bool = False
    text: str | None = None
    encoder: str | os.PathLike[str] | None = None
    text_column: str | list[str] | None = None
    time_column: str | None = None
    group_column: str | None = None
    random_state: int = 0
    jobs: int | None = None

    if TYPE_CHECKING:  # what `fitting.fit` sets, or a model file holds
        learner_: Any = field(init=False)
        features_: Features = field(init=False)
        best_params_: Params = field(init=False)
        picked_: str | None = field(init=False)
        frequencies_: Floats | None = field(init=False)
        calibration_: Calibration | None = field(init=False)
        thresholds_: Floats | None = field(init=False)
        validation_: Evaluation | None = field(init=False)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from examples. The caller's random state and thread limits stay as they were.

        Args:
            X: a list of texts; a frame; or an array or a sparse matrix, shape (examples, features),
                with NaN where a value is missing.
            y: a list of tags for each example; or 0/1, shape (examples, labels).
        """
        check(self._method())
        data = from_memory("X", X, y, **{name: getattr(self, name) for name in _COLUMNS})
        for text in data.warnings:
            warnings.warn(f"X: {text}.", stacklevel=2)
        return self._train(data)

    def decision_function(self, X: Any) -> Floats:
        """Return the scores, shape (examples, labels). A higher score means a likelier label.
        With local_ridge, this and the other outputs are CSR, and an absent label ranks last.

        Args:
            X: as for `fit`, shape (examples, features). A frame's columns are matched by name.
        """
        scores, _ = self._outputs(self._read(X))
        if scores is None:
            raise InputError(f"{self.name} gives no scores.")
        return scores

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """Return each label's probability, shape (examples, labels). It needs `calibrate`, or a
        learner that has it. As in scikit-learn, a single label gets two columns: off and on.

        Args:
            X: as for `decision_function`, shape (examples, features).
        """
        return to_probability(self.decision_function(X))

    def predict(self, X: Any) -> Bools:
        """Return whether each label is chosen, shape (examples, labels).

        Args:
            X: as for `decision_function`, shape (examples, features).
        """
        _, chosen = decide(self._outputs(self._read(X)), self.thresholds_)
        if chosen is None:
            raise InputError(f"{self.name} only ranks the labels. Give it a threshold.")
        return chosen

    def predict_labels(self, X: Any) -> list[list[str]]:
        """Return the names of each example's chosen labels.

        Args:
            X: as for `decision_function`, shape (examples, features).
        """
        return names_by_row(self.predict(X), self.label_names)

    def top_labels(self, X: Any, k: int = 3) -> list[list[tuple[str, float]]]:
        """Return each example's best labels as (name, score), the best first.

        Args:
            X: as for `decision_function`, shape (examples, features).
            k: how many to return for each example.
        """
        if not (isinstance(k, Integral) and k >= 1):
            raise InputError(f"k must be a whole number from 1, not {k!r}.")
        places, scores = (each.tolist() for each in top_k(self.decision_function(X), k))
        return [
            [(self.label_names[at], score) for at, score in zip(*row, strict=True) if at >= 0]
            for row in zip(places, scores, strict=True)
        ]

    def score(self, X: Any, y: Any) -> float:
        """Return the average precision, which is what `GridSearchCV` then maximises by default.
        For sparse scores, which do not rank every label, it is nDCG at 5.

        Args:
            X: as for `decision_function`, shape (examples, features).
            y: as for `fit`, shape (examples, labels).
        """
        scores = self.decision_function(X)
        truth, _ = reading.truth_for(self.label_names, labels_in_memory("y", y))
        return usual_score(truth, scores)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which `load_model` opens. It holds no pickle.

        Args:
            path: the file.
        """
        from insdif_cli.model.file import save_model

        check_is_fitted(self)
        save_model(self, user_path(path))

    @property
    def name(self) -> str:
        return self._method().use

    @property
    def label_names(self) -> list[str]:
        return self.label_names_

    @property
    def validation(self) -> Evaluation | None:
        return self.validation_

    @property
    def classes_(self) -> Any:
        return np.arange(len(self.label_names))

    @classmethod
    def _of(cls, method: MethodSettings, seed: int, jobs: int | None = None) -> Self:
        return cls(
            method.use if method.given is None else method.given,
            **{name: getattr(method, name) for name in _SETTINGS},
            params=method.params,
            random_state=seed,
            jobs=jobs,
        )

    def _method(self) -> MethodSettings:
        """Check the settings, and return them."""
        settings = {name: getattr(self, name) for name in _SETTINGS}
        if isinstance(self.encoder, os.PathLike):
            settings["encoder"] = os.fspath(self.encoder)
        try:
            return MethodSettings(**settings, **learner_fields(self.learner, self.params or {}))
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            problem = first["msg"]
            raise InputError(f"{key}: {problem.removeprefix('Value error, ')}", key=key) from None

    def _train(self, data: Dataset, with_estimate: bool = False) -> Self:
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs >= 1):
            raise InputError(f"jobs must be a whole number from 1, not {self.jobs!r}.")
        jobs = self.jobs or joblib.cpu_count()
        method = self._method()
        if method.encoder and data.texts is not None:
            embeddings.prepare(embeddings.find(method.encoder), data.texts, data.name, jobs)
        is_estimated = with_estimate or method.is_auto or method.precision
        with threads.using(jobs), _random_state_restored():
            fitting.fit(self, data.examples, label_names=data.label_names if is_estimated else None)
        self.schema_, self.label_names_ = data.schema, data.label_names
        self.training_keys_: Any = np.unique(feature_keys(data.features, data.texts))
        return self

    def _read(self, X: Any) -> Inputs:
        check_is_fitted(self)
        request = reading.request_for(self.schema_, Request(), [])
        inputs = reading.matched(read_memory("X", X, request), self.schema_).inputs
        if unseen := self.features_.categories.count_unseen(inputs):
            warnings.warn(unseen_note(unseen), stacklevel=3)
        return inputs

    def _outputs(self, inputs: Inputs) -> Outputs:
        """Return the scores, and the learner's own label sets."""
        return self._outputs_of(self.features_.transform(inputs))

    def _outputs_of(self, features: Any) -> Outputs:
        if isinstance(self.learner_, External):
            scores, chosen = self.learner_.outputs(features)
        else:
            scores, chosen = scores_and_predictions(self.learner_, features)
        if scores is None:
            return None, chosen
        if not np.isfinite(stored_values(scores)).all():
            raise InsdifError("The scores are not finite: the features' values are too large.")
        return self.calibration_.transform(scores) if self.calibration_ else scores, chosen

    def _new_tally(self) -> Tally:
        # A model that was asked for a precision is meant to predict few labels.
        frequencies = None if self._method().precision else self.frequencies_
        cardinality = None if frequencies is None else float(frequencies.sum())
        return Tally(self.features_, cardinality, self.thresholds_ is not None)

    def _in_blocks(self, inputs: Inputs, tally: Tally) -> Iterator[tuple[slice, Any, Any]]:
        """Yield rows with their scores and their chosen labels, to bound memory."""
        count = inputs.values.shape[0]
        tally.add_inputs(inputs)
        blocks = row_blocks(count, max(len(self.label_names), 64))
        if getattr(self.learner_, "_transductive", False):
            blocks = iter([slice(0, count)])
        elif getattr(self.learner_, "_is_sparse", False):
            blocks = row_blocks(count, 1, _SPARSE_ROWS)
        for rows in blocks:
            features = self.features_.transform(inputs[rows])
            scores, chosen = decide(self._outputs_of(features), self.thresholds_)
            tally.add(features, chosen)
            yield rows, scores, chosen

    def __sklearn_tags__(self) -> Any:
        tags = multi_label_tags(super().__sklearn_tags__())
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


@contextmanager
def _random_state_restored() -> Iterator[None]:
    pythons = random.getstate()
    numpys = np.random.get_state()
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)
