"""One method on one split: a pure function of its inputs and its seed."""

import json
import random
import time
import warnings
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from insdif_cli.arrays import Indices, Matrix
from insdif_cli.experiment.methods.build import build, outputs_of
from insdif_cli.experiment.methods.preprocessing import Preprocessor
from insdif_cli.experiment.methods.tuning import best_setting
from insdif_cli.experiment.outcome import Examples, Outcome, Outputs
from insdif_cli.experiment.splits import folds

if TYPE_CHECKING:
    from insdif_cli.experiment.methods.method import Method


def run_trial(method: "Method", examples: Examples, test_rows: Indices, seed: int) -> Outcome:
    """For a worker process: it reseeds the global generators, and limits BLAS for good."""
    (train, test), chosen = examples.split(test_rows), {}
    fit = partial(_fit_and_score, method, seed)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        start = time.perf_counter()
        if method.tune:
            inner = folds(train.labels, method.tune.folds, seed)
            chosen = best_setting(method.tune, train, inner, lambda *given: fit(*given)[0])
        tuning_seconds = time.perf_counter() - start
        outputs, fit_seconds, predict_seconds = fit(chosen, train, test.features)
    messages = dict.fromkeys(" ".join(str(each.message).split()) for each in caught)
    facts = {
        "fit_seconds": tuning_seconds + fit_seconds,
        "predict_seconds": predict_seconds,
        "n_train": len(train.labels),
        "tuned": json.dumps(chosen, default=str) if chosen else "",
        "warnings": " | ".join(list(messages)[:5]),
    }
    return Outcome(facts, test_rows, test.labels, *outputs)


def _fit_and_score(
    method: "Method", seed: int, chosen: dict[str, Any], train: Examples, test_features: Matrix
) -> tuple[Outputs, float, float]:
    """The outputs, and the seconds to fit and to predict. Test labels never come in here."""
    model = build(method, seed, chosen)
    threadpool_limits(1)  # one thread gives the same digits however many trials run at once
    random.seed(seed)
    np.random.seed(seed)

    start = time.perf_counter()
    preprocessor = Preprocessor.fit(train.features, method.scale)
    model.fit(preprocessor.transform(train.features), train.labels)
    fitted = time.perf_counter()
    outputs = outputs_of(model, preprocessor.transform(test_features))
    return outputs, fitted - start, time.perf_counter() - fitted
