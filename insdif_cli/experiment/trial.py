"""One method on one split: a pure function of its inputs and its seed."""

import json
import random
import time
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from insdif_cli.arrays import Floats, Indices, used_columns
from insdif_cli.datasets.dataset import Inputs
from insdif_cli.experiment.machine import cpu_name
from insdif_cli.experiment.methods import thresholds
from insdif_cli.experiment.methods.build import build, import_code, outputs_of
from insdif_cli.experiment.methods.preprocessing import Preprocessor, RawText
from insdif_cli.experiment.methods.tuning import Setting, best_setting
from insdif_cli.experiment.outcome import Examples, Outcome, Outputs
from insdif_cli.experiment.splits import folds
from insdif_cli.learners._core import threads

if TYPE_CHECKING:
    from insdif_cli.experiment.methods.method import Method

_WIDE = 100_000  # features
_THRESHOLD_FOLDS = 3


class Fitted(NamedTuple):
    preprocessor: Any
    estimator: Any
    chosen: Setting
    seconds: float
    cuts: Floats | None = None  # a row for each rule of `threshold`
    cut_seconds: float = 0.0

    def outputs(self, features: Inputs) -> Outputs:
        return outputs_of(self.estimator, self.preprocessor.transform(features))


def run_trial(method: "Method", examples: Examples, test_rows: Indices, seed: int) -> Outcome:
    """For a worker process: it reseeds the global generators, and limits BLAS for good."""
    features: Any = examples.features
    if not method.versions and sparse.issparse(features) and features.shape[1] > _WIDE:
        # A column of zeros changes no built-in learner, but would cost it time and memory.
        examples = Examples(used_columns(features)[1], examples.labels)
    train, test = examples.split(test_rows)
    import_code(method)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        fitted = fit(method, train, seed)  # no test row comes in here
        start = _clock()
        outputs = fitted.outputs(test.features)
    messages = dict.fromkeys(" ".join(str(each.message).split()) for each in caught)
    found = getattr(fitted.estimator, "_diagnostics", None)
    facts = {
        "fit_seconds": fitted.seconds,
        "cut_seconds": fitted.cut_seconds,
        "predict_seconds": _clock() - start,
        "cpu": cpu_name(),
        "n_train": len(train.labels),
        "tuned": json.dumps(fitted.chosen, default=str) if fitted.chosen else "",
        "warnings": " | ".join(list(messages)[:5]),
        "diagnostics": json.dumps(found) if found else "",
    }
    return Outcome(facts, test_rows, test.labels, *outputs, fitted.cuts)


def fit(method: "Method", train: Examples, seed: int) -> Fitted:
    """Tune, fit, and choose the cuts."""
    chosen, start = {}, _clock()
    if method.tune:

        def trying(setting: Setting, inner: Examples, features: Inputs) -> Outputs:
            fitted = _fit(method, setting, inner, seed, method.tunes_its_sets)
            rule = method.threshold if method.tunes_its_sets else None
            return thresholds.applied(rule, fitted.cuts, *fitted.outputs(features))

        chosen = best_setting(
            method.tune, train, folds(train.labels, method.tune.folds, seed), trying
        )
    tuning_seconds = _clock() - start
    fitted = _fit(method, chosen, train, seed, with_cuts=True)
    return fitted._replace(seconds=tuning_seconds + fitted.seconds)


def _fit(method: "Method", chosen: Setting, train: Examples, seed: int, with_cuts: bool) -> Fitted:
    estimator = build(method, seed, chosen)
    # BLAS's own threads would change digits. Only now, since building may load more libraries.
    threadpool_limits(1)
    random.seed(seed)
    np.random.seed(seed)

    start = _clock()
    preprocessor = RawText() if method.raw_text else Preprocessor.fit(train.features, method.scale)
    estimator.fit(preprocessor.transform(train.features), train.labels)
    fitted = Fitted(preprocessor, estimator, chosen, _clock() - start)

    # Where held-out scores come free, so do the cuts, in case a `threshold` is set later.
    held_out, start = getattr(estimator, "_held_out", None), _clock()
    if not with_cuts or (held_out is None and not method.needs_cuts):
        return fitted
    if held_out is None:
        held_out = np.empty(train.labels.shape)
        for rows in folds(train.labels, _THRESHOLD_FOLDS, seed):
            inner, rest = train.split(rows)
            on_inner = _fit(method, chosen, inner, seed, False)
            held_out[rows] = on_inner.outputs(rest.features)[0]
    cuts = thresholds.cuts_of(train.labels, held_out)
    return fitted._replace(cuts=cuts, cut_seconds=_clock() - start)


def _clock() -> float:
    """With several threads, their seconds together, so that times compare as on one core."""
    return time.process_time() if threads.count() > 1 else time.perf_counter()
