"""The public estimator: settings in, one `Fitted` held, and outputs out."""

import os
import warnings
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from insdif_cli.arrays import Bools, Floats, names_by_row, top_k
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.memory import from_memory, labels_in_memory, read_memory
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError
from insdif_cli.files import any_strings, user_path
from insdif_cli.learners.base import classes_for, multi_label_tags, to_probability, usual_score
from insdif_cli.model import explanation, file, matching
from insdif_cli.model.build import build
from insdif_cli.model.decision import Rule
from insdif_cli.model.evaluation import Evaluation, Scored
from insdif_cli.model.external import External, score_method
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.settings import AUTO, SETTINGS, MethodSettings, Params, checked_settings

_COLUMNS = ("text_column", "time_column", "group_column")


def _check_k(k: Any) -> None:
    if not (isinstance(k, Integral) and int(k) >= 1):
        raise InputError(f"k must be a whole number from 1, not {k!r}.")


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

    It fits what `train` fits to a file, and what each trial of `run` fits to its training rows.

    Example:
        >>> from insdif_cli import Model
        >>> texts = ["bread and soup", "a late goal", "soup for two", "goal after goal"]
        >>> tags = [["food"], ["sport"], ["food"], ["sport"]]
        >>> Model("br").fit(texts, tags).predict_labels(["more soup"])
        [['food']]

    Args:
        learner: auto, a built-in learner's name, or a class or an estimator.
        params: the learner's parameters.
        scale: none, minmax, standard or l2. By default none, and auto picks one.
        threshold: micro_f1, macro_f1, cardinality, a number, or such as `{"precision": 0.9}`. By
            default the learner decides, and auto takes micro_f1.
        min_labels: the least labels that a row gets. auto takes 1 where every training row has a
            label, unless that lowers the micro F1.
        max_labels: the most labels that a row gets.
        calibrate: turn the scores into probabilities. By default only auto does.
        tune: a `grid`, with any `metric` and `folds`, as in a config.
        select: a selector with its `keep`, or such as `{"use": "scls", "keep": 0.2}`.
        one_vs_rest: fit a single-label classifier for each label.
        raw_text: give the learner the texts themselves.
        text: the terms of a text: words, or words+characters.
        encoder: a sentence-transformers model, by its name on the hub or its folder.
        text_column: the column of free text, or several to join, where X is a frame.
        time_column: its column of dates, so that no inner fold trains on the future.
        group_column: its column whose rows stay in one inner fold.
        keep_copies_together: hold copies of a row out together, so that none flatters the model.
        random_state: the seed of the learner and of the inner folds, or a `RandomState`.
        jobs: the cores to fit on, by default all.

    Attributes:
        label_names: a name for each column of its outputs.
        learner_: the fitted learner.
        best_params_: the parameters that `tune` chose.
        thresholds_: with a `threshold`, each label's, shape (labels,), and otherwise None. It is
            infinite for a label that is never applied.
        n_features_in_: the number of feature columns. A text is not one.
        feature_names_in_: their names, where the training rows had any.
        validation: the `Evaluation` that estimates its quality, from the training rows. It is
            None unless the learner is auto, or a precision or a report was asked for. It is also
            None if fewer than 20 rows could be held out.
        test_evaluation: the `Evaluation` on the source's test part, where `train` had one.
    """

    learner: Any = AUTO
    _: KW_ONLY
    params: Params | None = None
    scale: str | None = None
    threshold: Rule = None
    min_labels: int | None = None
    max_labels: int | None = None
    calibrate: bool | None = None
    tune: Any = None
    select: Any = None
    one_vs_rest: bool = False
    raw_text: bool = False
    text: str | None = None
    encoder: str | os.PathLike[str] | None = None
    text_column: str | list[str] | None = None
    time_column: str | None = None
    group_column: str | None = None
    keep_copies_together: bool = True
    random_state: int | np.random.RandomState | None = 0
    jobs: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from examples. The caller's random state and thread limits stay as they were.

        Args:
            X: a list of texts; a frame; or an array or a sparse matrix, shape (examples, features),
                with NaN where a value is missing. Every column of a frame is a feature.
            y: a list of tags for each example; or 0/1, shape (examples, labels), with NaN where a
                label is unknown.
        """
        # A model that only predicts should not wait for these.
        from insdif_cli.model.check import check
        from insdif_cli.model.training import fit_dataset

        method = self._method()
        check(method)
        data = from_memory("X", X, y, **{name: getattr(self, name) for name in _COLUMNS})
        for text in data.warnings:
            warnings.warn(f"X: {text}.", stacklevel=2)
        fitted = fit_dataset(method, data, self.random_state, self.jobs, self.keep_copies_together)
        return self._holding(fitted)

    def decision_function(self, X: Any) -> Floats:
        """Return the scores, shape (examples, labels). A higher score means a likelier label.
        With local_ridge, this and the other outputs are CSR, and an absent label ranks last.

        Args:
            X: as for `fit`, shape (examples, features). A frame's columns are matched by name. A
                dict is one row, and a list of dicts is a frame.
        """
        inputs = self._read(X)
        scores, _ = self.fitted_.outputs(inputs)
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
        inputs = self._read(X)
        _, chosen = self.fitted_.decided(inputs)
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
        _check_k(k)
        places, scores = (each.tolist() for each in top_k(self.decision_function(X), k))
        return [
            [(self.label_names[at], score) for at, score in zip(*row, strict=True) if at >= 0]
            for row in zip(places, scores, strict=True)
        ]

    def explain(self, X: Any, k: int | None = 3) -> pd.DataFrame:
        """Return the words and columns that count most for each applied label, as a frame of row,
        label, source and contribution. Only a linear model of a text can.

        Args:
            X: as for `decision_function`, shape (examples, features).
            k: how many to return for each label. None gives all, and the source `(bias)`. Those
                add up to the learner's score, before calibration.
        """
        if k is not None:
            _check_k(k)
        inputs = self._read(X)
        explanation.check_explains(self.fitted_)
        _, chosen = self.fitted_.decided(inputs)
        reasons = list(explanation.reasons_for(self.fitted_, inputs, chosen, k))
        with any_strings():
            frame = pd.DataFrame(reasons, columns=explanation.Reason._fields)
        return frame.astype({"row": int, "contribution": float})

    def score(self, X: Any, y: Any) -> float:
        """Return the average precision, which is what `GridSearchCV` then maximises by default.
        For sparse scores, which do not rank every label, it is nDCG at 5.

        Args:
            X: as for `decision_function`, shape (examples, features).
            y: as for `fit`, shape (examples, labels).
        """
        scores = self.decision_function(X)
        truth = matching.truth_for(self.label_names, labels_in_memory("y", y, self.label_names))
        scored = Scored.with_new_labels(truth.labels, scores, None, truth.observed)
        return usual_score(scored.labels, scored.scores, scored.observed)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which `load_model` opens. It holds no pickle.

        Args:
            path: the file.
        """
        check_is_fitted(self)
        file.save(self.fitted_, user_path(path))

    @property
    def name(self) -> str:
        return self._method().use

    @property
    def label_names(self) -> list[str]:
        return self.fitted_.label_names

    @property
    def validation(self) -> Evaluation | None:
        return self.fitted_.estimate

    @property
    def test_evaluation(self) -> Evaluation | None:
        return self.fitted_.on_test_part

    @property
    def learner_(self) -> Any:
        return self.fitted_.learner

    @property
    def best_params_(self) -> Params:
        return self.fitted_.best_params

    @property
    def thresholds_(self) -> Floats | None:
        return self.fitted_.thresholds

    @property
    def classes_(self) -> Any:
        return classes_for(len(self.label_names))

    @property
    def n_features_in_(self) -> int:
        schema = self.fitted_.schema
        return schema.width if schema.columns is None else len(schema.columns)

    @property
    def feature_names_in_(self) -> Any:
        schema = self.fitted_.schema
        if not schema.columns:
            raise AttributeError("This model was fitted on no named feature columns.")
        return np.array([column.name for column in schema.columns], object)

    @classmethod
    def _of(cls, fitted: Fitted, jobs: int | None = None) -> Self:
        """Return a model that holds this fit, with the settings that would make it again."""
        method = fitted.method
        model = cls(
            method.use if method.given is None else method.given,
            **{name: getattr(method, name) for name in SETTINGS},
            **{name: getattr(fitted.schema, name) for name in _COLUMNS},
            params=method.params,
            keep_copies_together=fitted.keeps_copies_together,
            random_state=fitted.seed,
            jobs=jobs,
        )
        return model._holding(fitted)

    def _holding(self, fitted: Fitted) -> Self:
        self.fitted_ = fitted
        return self

    def _method(self) -> MethodSettings:
        """Check the settings, and return them."""
        settings = {name: getattr(self, name) for name in SETTINGS}
        return checked_settings(self.learner, self.params or {}, **settings)

    def _read(self, X: Any) -> Inputs:
        check_is_fitted(self)
        schema = self.fitted_.schema
        request = matching.request_for(schema, Request(), [])
        inputs = matching.matched(read_memory("X", X, request), schema).inputs
        tally = self.fitted_.new_tally()
        tally.add_columns(inputs)
        for text in tally.warnings():
            warnings.warn(text, stacklevel=3)
        return inputs

    def __sklearn_tags__(self) -> Any:
        tags = multi_label_tags(super().__sklearn_tags__())
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags
