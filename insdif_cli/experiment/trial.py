"""One learner on one split: a pure function of its inputs and its seed."""

import json
import random
import sys
import time
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from insdif_cli.arrays import Bools, Indices, Matrix
from insdif_cli.errors import InputError
from insdif_cli.experiment.estimators import build, describe_exception
from insdif_cli.experiment.foreign import Foreign, Outputs
from insdif_cli.experiment.methods import Method, combinations
from insdif_cli.experiment.preprocessing import Preprocessor
from insdif_cli.experiment.schema import Evaluation, Tune
from insdif_cli.experiment.splits import folds, training_rows
from insdif_cli.experiment.store import Failure, Outcome
from insdif_cli.learners.base import scores_and_predictions
from insdif_cli.learners.costs import Cost
from insdif_cli.learners.registry import LEARNERS, learner_class
from insdif_cli.metrics import METRICS, rankable


class Examples(NamedTuple):
    features: Matrix
    labels: Bools

    def split(self, test_rows: Indices) -> tuple["Examples", "Examples"]:
        parts = training_rows(len(self.labels), test_rows), test_rows
        train, test = (Examples(self.features[rows], self.labels[rows]) for rows in parts)
        return train, test


@dataclass(frozen=True)
class Trial:
    key: str
    dataset: str
    split: int
    method: Method
    test_rows: Indices
    seed: int
    cost: Cost


def run_trial(trial: Trial, examples: Examples) -> Outcome | Failure:
    """For a worker process: it reseeds the global generators, and limits BLAS for good."""
    try:
        warm_up(trial.method.use)
        # A method's prints must not land in the table.
        with redirect_stdout(sys.stderr), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default")
            outcome = _evaluate(trial, *examples.split(trial.test_rows))
    except (Exception, SystemExit) as error:
        return Failure(describe_exception(error))
    messages = dict.fromkeys(" ".join(str(each.message).split()) for each in caught)
    outcome.facts["warnings"] = " | ".join(list(messages)[:5])
    return outcome


def _evaluate(trial: Trial, train: Examples, test: Examples) -> Outcome:
    method, start = trial.method, time.perf_counter()
    chosen = _tune(method, method.tune, train, trial.seed) if method.tune else {}
    tuning_seconds = time.perf_counter() - start
    outputs, fit_seconds, predict_seconds = _fit_and_score(
        method, chosen, train, test.features, trial.seed
    )
    facts = {name: _measure(name, test.labels, outputs) for name in METRICS} | {
        "fit_seconds": tuning_seconds + fit_seconds,
        "predict_seconds": predict_seconds,
        "n_train": len(train.labels),
        "n_test": len(test.labels),
        "n_unranked": int((~rankable(test.labels)).sum()),
        "tuned": json.dumps(chosen) if chosen else "",
    }
    return Outcome(trial.test_rows, *outputs, facts)


def _fit_and_score(
    method: Method, chosen: dict[str, Any], train: Examples, test_features: Matrix, seed: int
) -> tuple[Outputs, float, float]:
    """The outputs, and the seconds to fit and to predict. Test labels never come in here."""
    model = build(method, seed, chosen)
    # One thread gives the same digits however many trials run at once.
    threadpool_limits(1)
    random.seed(seed)
    np.random.seed(seed)

    start = time.perf_counter()
    preprocessor = Preprocessor.fit(train.features, method.scale)
    model.fit(preprocessor.transform(train.features), train.labels)
    fitted = time.perf_counter()
    features = preprocessor.transform(test_features)
    is_foreign = isinstance(model, Foreign)
    outputs = model.outputs(features) if is_foreign else scores_and_predictions(model, features)
    return outputs, fitted - start, time.perf_counter() - fitted


def _measure(name: str, labels: Bools, outputs: Outputs) -> float | None:
    metric, (scores, predictions) = METRICS[name], outputs
    if not metric.needs_scores:
        return None if predictions is None else metric.function(labels, predictions)
    return None if scores is None or not rankable(labels).any() else metric.function(labels, scores)


def _tune(method: Method, tune: Tune, train: Examples, seed: int) -> dict[str, Any]:
    """The first setting with the best mean over inner folds of the training split."""
    inner_folds = folds(train.labels, Evaluation(folds=tune.folds), seed)

    def merit(setting: dict[str, Any]) -> float:
        total = 0.0
        for inner, held_out in map(train.split, inner_folds):
            outputs, *_ = _fit_and_score(method, setting, inner, held_out.features, seed)
            value = _measure(tune.metric, held_out.labels, outputs)
            if value is None:
                raise InputError(f"An inner fold has no {tune.metric}. Tune with fewer folds.")
            total += METRICS[tune.metric].sign * value
        return total

    return max(combinations(tune.grid), key=merit)


@cache
def warm_up(use: str) -> None:
    """Load or compile a built-in learner's inner loops, so that no trial's time includes that."""
    if use in LEARNERS:
        learner_class(use)().fit(np.eye(3), np.eye(3, dtype=bool))
