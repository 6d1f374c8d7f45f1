"""Fitting a Model: tuning, the features, the learner, calibration, thresholds and an estimate."""

import random
import time
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from insdif_cli.arrays import Floats, Outputs, Split
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.groups import with_copies_grouped
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import require_memory
from insdif_cli.learners.registry import learner_class
from insdif_cli.model import auto
from insdif_cli.model.build import build
from insdif_cli.model.decision import decide, threshold_for
from insdif_cli.model.estimate import estimate, fit_decision
from insdif_cli.model.external import External, mask_for
from insdif_cli.model.features.pipeline import Features
from insdif_cli.model.held_out import FOLDS, HeldOut, by_folds, inner_splitter
from insdif_cli.model.settings import MethodSettings, Params
from insdif_cli.model.tuning import best_params

if TYPE_CHECKING:
    from insdif_cli.model.model import Model

_MOST_SPARE_SCORES = 1 << 24  # that are computed for thresholds that nobody has asked for yet
_SAMPLE = 10_000  # rows that are held out, for a learner that must search for each
_DECISION_BYTES = 32  # for each row and label, to choose thresholds from dense scores


class Byproducts(NamedTuple):
    """What a trial stores of a fit, beside the model's outputs."""

    fit_seconds: float
    threshold_seconds: float
    thresholds_by_rule: Floats | None


def fit(
    model: "Model",
    examples: Examples,
    with_spare_thresholds: bool = False,
    label_names: list[str] | None = None,
) -> Byproducts:
    """With `label_names`, also estimate the model's quality.

    Spare thresholds are those of rules that were not asked for, where they come almost free.
    """
    n_rows, n_labels = examples.labels.shape
    method = auto.resolved(model._method(), examples.inputs, (n_rows, n_labels))
    is_sparse = _declared(method, "_is_sparse")
    needs_scores = method.chooses_threshold or method.calibrate
    if (needs_scores or label_names) and not is_sparse:
        what = f"Holding out {n_rows:,} rows with {n_labels:,} labels"
        require_memory(_DECISION_BYTES * n_rows * n_labels, what, "Use fewer labels.")
    if method.calibrate or method.precision or "groups" in _declared(method, "_takes"):
        examples = with_copies_grouped(examples)
    model.picked_ = auto.described(method) if model._method().is_auto else None
    model.frequencies_ = examples.labels.getnnz(axis=0) / n_rows

    start = clock()
    model.best_params_ = _tuned(model, method, examples)
    shortcut = _fit_learner(model, method, examples)
    fitted = clock()
    held = by_rule = model.calibration_ = model.validation_ = None
    is_cheap = shortcut and not is_sparse and n_rows * n_labels <= _MOST_SPARE_SCORES
    if needs_scores or (with_spare_thresholds and is_cheap):
        held = _held_out(model, method, examples, shortcut)
        model.calibration_, by_rule = fit_decision(method, examples.labels[held.rows], held.scores)
    threshold = threshold_for(method.threshold, by_rule)
    model.thresholds_ = None if threshold is None else np.full(n_labels, threshold, float)
    byproducts = Byproducts(fitted - start, clock() - fitted, by_rule)

    if label_names:
        grouped = with_copies_grouped(examples)
        if held is None or grouped is not examples:
            held = _held_out(model, method, grouped, shortcut if grouped is examples else None)
        seed = model.random_state
        model.validation_ = estimate(method, grouped, held, model.thresholds_, label_names, seed)
    return byproducts


def clock() -> float:
    """With several threads, count their seconds together, so that times compare as on one core."""
    return time.process_time() if threads.count() > 1 else time.perf_counter()


def _declared(method: MethodSettings, name: str) -> Any:
    return getattr(learner_class(method.use), name) if method.is_built_in else ()


def _tuned(model: "Model", method: MethodSettings, examples: Examples) -> Params:
    if not method.tune:
        return {}
    inner = method if method.tunes_its_sets else method.undecided
    splitter = inner_splitter(method.tune.folds, model.random_state)
    return best_params(method.tune, examples, splitter, partial(_on_fold, model, inner, examples))


def _fit_learner(model: "Model", method: MethodSettings, examples: Examples) -> Any:
    """Return the learner's own way to its out-of-fold scores, unless that would leak."""
    learner = model.learner_ = build(method, model.random_state, model.best_params_)
    random.seed(model.random_state)  # for a user's method, which may draw from these
    np.random.seed(model.random_state)
    labels = examples.labels
    model.features_ = Features.fit(examples.inputs, method)
    features = model.features_.transform(examples.inputs)
    if isinstance(learner, External):
        what = f"Giving {method.use} {labels.shape[0]:,} rows of {labels.shape[1]:,} labels"
        require_memory(9 * labels.shape[0] * labels.shape[1], what, "Use fewer labels.")
        with threads.in_blas():
            return learner.fit(features, labels.toarray(), examples.observed)
    mask = mask_for(learner, labels, examples.observed)
    known = {"widths": model.features_.widths, "groups": examples.groups}
    told = {name: known[name] for name in learner._takes}
    shortcut = learner._fit_for_oof_scores(features, labels, **mask, **told)
    would_leak = examples.times is not None or not (examples.groups is None or "groups" in told)
    return None if would_leak else shortcut


def _held_out(model: "Model", method: MethodSettings, examples: Examples, shortcut: Any) -> HeldOut:
    is_sparse = _declared(method, "_is_sparse")
    rng = np.random.RandomState(model.random_state)

    def some_of(rows: Any, count: int) -> Any:
        return np.sort(rng.permutation(rows)[:count]) if is_sparse else rows

    if shortcut:
        rows = some_of(np.arange(len(examples)), _SAMPLE)
        scores = shortcut(rows) if is_sparse else shortcut()
        return HeldOut(rows, scores, model.learner_._label_sets(scores), [])
    splits = [
        Split(some_of(split.test, _SAMPLE // FOLDS), len(examples), split.train)
        for split in inner_splitter(FOLDS, model.random_state)(examples)
    ]
    return by_folds(
        partial(_on_fold, model, method.undecided, examples, model.best_params_), splits
    )


def _on_fold(
    model: "Model", method: MethodSettings, examples: Examples, params: Params, split: Split
) -> Outputs:
    changes = {"params": method.params | params, "tune": None}
    inner = model._of(method.model_copy(update=changes), model.random_state)
    fit(inner, examples[split.train])
    return decide(inner._outputs(examples.inputs[split.test]), inner.thresholds_)
