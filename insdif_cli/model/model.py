"""The one fitted object, from a file's columns to label sets."""

import os
import random
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from itertools import compress
from numbers import Integral
from typing import Any, Self

import joblib
import numpy as np
from pydantic import ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from insdif_cli import metrics
from insdif_cli.arrays import Bools, Floats, Indices, Outputs, Split, row_blocks
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.dataset import Dataset, Examples
from insdif_cli.datasets.hashing import feature_keys
from insdif_cli.datasets.memory import from_memory, labels_in_memory, read_memory
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.splits import Splitter, k_folds
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.files import user_path
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.out_of_fold import cross_val_predict
from insdif_cli.learners.base import multi_label_tags, scores_and_predictions, to_probability
from insdif_cli.model import auto, embeddings, reading
from insdif_cli.model.build import build
from insdif_cli.model.check import check
from insdif_cli.model.decision import decide, threshold_for, thresholds_by_rule
from insdif_cli.model.external import External, mask_for, score_method
from insdif_cli.model.features.categories import unseen_note
from insdif_cli.model.features.pipeline import Features
from insdif_cli.model.settings import AUTO, MethodSettings, Params, learner_fields
from insdif_cli.model.tally import Tally
from insdif_cli.model.tuning import best_params

_SETTINGS = ("scale", "threshold", "tune", "one_vs_rest", "raw_text", "text", "encoder")
_THRESHOLD_FOLDS = 3
_MOST_SPARE_SCORES = 1 << 24  # that are computed for thresholds that nobody has asked for yet


def _has_probabilities(model: "Model") -> bool:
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
        threshold: micro_f1, macro_f1, cardinality or a number. By default the learner decides, and
            auto takes micro_f1.
        tune: a `grid`, with any `metric` and `folds`, as in a config.
        one_vs_rest: fit a single-label classifier for each label.
        raw_text: give the learner the texts themselves.
        text: the terms of a text: words, or words+characters.
        encoder: a sentence-transformers model, by its name on the hub or its folder.
        text_column: the column of free text, or several to join, where X is a frame.
        random_state: the seed of the learner and of the inner folds.
        jobs: the cores to fit on, by default all.

    Attributes:
        label_names: a name for each column of its outputs.
        learner_: the fitted learner.
        best_params_: the parameters that `tune` chose.
        thresholds_: with a `threshold`, each label's, shape (labels,). Otherwise None.
    """

    learner: Any = AUTO
    _: KW_ONLY
    params: Params | None = None
    scale: str = "none"
    threshold: str | float | None = None
    tune: Any = None
    one_vs_rest: bool = False
    raw_text: bool = False
    text: str | None = None
    encoder: str | os.PathLike[str] | None = None
    text_column: str | list[str] | None = None
    random_state: int = 0
    jobs: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from examples. The caller's random state and thread limits stay as they were.

        Args:
            X: a list of texts; a frame; or an array or a sparse matrix, shape (examples, features),
                with NaN where a value is missing.
            y: a list of tags for each example; or 0/1, shape (examples, labels).
        """
        check(self._method())
        data = from_memory("X", X, y, self.text_column)
        for text in data.warnings:
            warnings.warn(f"X: {text}.", stacklevel=2)
        return self._train(data)

    def decision_function(self, X: Any) -> Floats:
        """Return the scores, shape (examples, labels). A higher score means a likelier label.

        Args:
            X: as for `fit`, shape (examples, features). A frame's columns are matched by name.
        """
        scores, _ = self._outputs(self._read(X))
        if scores is None:
            raise InputError(f"{self.name} gives no scores.")
        return scores

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """Return each label's probability, shape (examples, labels). Only some learners have it.
        As in scikit-learn, a single label gets two columns: off and on.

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
        return [list(compress(self.label_names, row)) for row in self.predict(X).tolist()]

    def top_labels(self, X: Any, k: int = 3) -> list[list[tuple[str, float]]]:
        """Return each example's best labels as (name, score), the best first.

        Args:
            X: as for `decision_function`, shape (examples, features).
            k: how many to return for each example.
        """
        if not (isinstance(k, Integral) and k >= 1):
            raise InputError(f"k must be a whole number from 1, not {k!r}.")
        return [
            [(self.label_names[at], float(row[at])) for at in np.argsort(-row, stable=True)[:k]]
            for row in self.decision_function(X)
        ]

    def score(self, X: Any, y: Any) -> float:
        """Return the average precision, which is what `GridSearchCV` then maximises by default.

        Args:
            X: as for `decision_function`, shape (examples, features).
            y: as for `fit`, shape (examples, labels).
        """
        scores = self.decision_function(X)
        truth, _ = reading.truth_for(self.label_names, labels_in_memory("y", y))
        return metrics.average_precision(truth, scores)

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

    def _train(self, data: Dataset) -> Self:
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs >= 1):
            raise InputError(f"jobs must be a whole number from 1, not {self.jobs!r}.")
        jobs = self.jobs or joblib.cpu_count()
        if (name := self._method().encoder) and data.texts is not None:
            embeddings.prepare(embeddings.find(name), data.texts, data.name, jobs)
        with threads.using(jobs), _random_state_restored():
            self._fit(data.examples)
        self.schema_, self.label_names_ = data.schema, data.label_names
        self.training_keys_: Any = np.unique(feature_keys(data.features, data.texts))
        return self

    def _fit(self, examples: Examples, with_spare_thresholds: bool = False) -> Self:
        """Tune, fit, and choose thresholds.

        Spare thresholds are those of rules that were not asked for, where they come almost free.
        """
        method = auto.resolved(self._method(), examples.inputs.texts is not None)
        self.picked_ = auto.described(method) if self._method().is_auto else None
        self.cardinality_: float | None = float(examples.labels.sum() / len(examples))
        start = clock()

        def inner_outputs(params: Params, threshold: Any, split: Split) -> Outputs:
            changes = {"params": method.params | params, "threshold": threshold, "tune": None}
            inner = self._of(method.model_copy(update=changes), self.random_state)
            inner._fit(examples[split.train])
            return decide(inner._outputs(examples.inputs[split.test]), inner.thresholds_)

        self.best_params_: Params = {}
        if method.tune:
            rule = method.threshold if method.tunes_its_sets else None
            self.best_params_ = best_params(
                method.tune,
                examples,
                self._splitter(method.tune.folds),
                lambda params, split: inner_outputs(params, rule, split),
            )
        shortcut = self._fit_learner(method, examples)
        self.fit_seconds_ = clock() - start
        start = clock()

        by_rule = None
        is_spare = with_spare_thresholds and examples.labels.size <= _MOST_SPARE_SCORES
        if shortcut and (method.chooses_threshold or is_spare):
            by_rule = thresholds_by_rule(examples.labels, shortcut())
        elif method.chooses_threshold:
            rows, oof_scores = cross_val_predict(
                lambda split: inner_outputs(self.best_params_, None, split)[0],  # type: ignore[arg-type,return-value]
                self._splitter(_THRESHOLD_FOLDS)(examples),
            )
            by_rule = thresholds_by_rule(examples.labels[rows], oof_scores)
        self.thresholds_by_rule_ = by_rule
        self.threshold_seconds_ = clock() - start
        threshold = threshold_for(method.threshold, by_rule)
        n_labels = examples.labels.shape[1]
        self.thresholds_ = None if threshold is None else np.full(n_labels, threshold, float)
        return self

    def _fit_learner(self, method: MethodSettings, examples: Examples) -> Any:
        """Return the learner's own way to its out-of-fold scores, if it has one."""
        self.learner_ = build(method, self.random_state, self.best_params_)
        random.seed(self.random_state)  # for a user's method, which may draw from these
        np.random.seed(self.random_state)
        self.features_ = Features.fit(examples.inputs, method)
        features = self.features_.transform(examples.inputs)
        if isinstance(self.learner_, External):
            with threads.in_blas():
                return self.learner_.fit(features, examples.labels, examples.observed)
        mask = mask_for(self.learner_, examples.labels, examples.observed)
        known = {"widths": self.features_.widths, "groups": _groups_of(examples)}
        told = {name: known[name] for name in self.learner_._takes}
        return self.learner_._fit_for_oof_scores(features, examples.labels, **mask, **told)

    def _splitter(self, count: int) -> Splitter:
        """Return the splitter of every inner loop."""
        return k_folds(count, self.random_state)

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
            return self.learner_.outputs(features)
        scores, chosen = scores_and_predictions(self.learner_, features)
        if not np.isfinite(scores).all():
            raise InsdifError("The scores are not finite: the features' values are too large.")
        return scores, chosen

    def _new_tally(self) -> Tally:
        return Tally(self.features_, self.cardinality_, self.thresholds_ is not None)

    def _in_blocks(self, inputs: Inputs, tally: Tally) -> Iterator[tuple[slice, Any, Any]]:
        """Yield rows with their scores and their chosen labels, to bound memory."""
        count = inputs.values.shape[0]
        tally.add_inputs(inputs)
        width = max(len(self.label_names), 64)
        is_transductive = getattr(self.learner_, "_transductive", False)
        for rows in [slice(0, count)] if is_transductive else row_blocks(count, width):
            features = self.features_.transform(inputs[rows])
            scores, chosen = decide(self._outputs_of(features), self.thresholds_)
            tally.add(features, chosen)
            yield rows, scores, chosen

    def __sklearn_tags__(self) -> Any:
        tags = multi_label_tags(super().__sklearn_tags__())
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


def _groups_of(examples: Examples) -> Indices | None:
    """A text that is left out of a fit while its copy stays would be too easy to predict."""
    texts = examples.inputs.texts
    if texts is None:
        return None
    firsts: dict[Any, int] = {}
    return np.array([firsts.setdefault(text or row, row) for row, text in enumerate(texts)])


def clock() -> float:
    """With several threads, count their seconds together, so that times compare as on one core."""
    return time.process_time() if threads.count() > 1 else time.perf_counter()


@contextmanager
def _random_state_restored() -> Iterator[None]:
    pythons = random.getstate()
    numpys = np.random.get_state()
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)
