"""A fit in order: tuning, features, selection, learner, calibration, thresholds, an estimate."""

import random
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from insdif_cli.arrays import Outputs, Split, mask_for, n_kept
from insdif_cli.datasets.copies.finding import (
    CopyRule,
    copies_among,
    kept_together,
    n_disagreeing,
    n_with_a_copy,
    units_of,
    with_equal_texts,
)
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.unknown import with_late_tags_unknown
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import require_memory
from insdif_cli.learners.registry import learner_class
from insdif_cli.model import auto, held_out
from insdif_cli.model.bounds import lone_labels_of
from insdif_cli.model.build import build
from insdif_cli.model.decision import threshold_for
from insdif_cli.model.estimate import with_decision, with_estimate
from insdif_cli.model.external import External
from insdif_cli.model.features.pipeline import Features
from insdif_cli.model.features.selection import Selection
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.label_names import TrainingEvidence
from insdif_cli.model.ranking import Ranking, rank
from insdif_cli.model.settings import MethodSettings, Params, Select
from insdif_cli.model.tuning import best_params

_MOST_SPARE_SCORES = 1 << 24  # that are computed for thresholds that nobody has asked for yet
_DECISION_BYTES = 32  # for each row and label, to choose thresholds from dense scores


def fit(
    method: MethodSettings,
    examples: Examples,
    seed: int,
    copy_rule: CopyRule = "all",
    with_spare_thresholds: bool = False,
    label_names: list[str] | None = None,
    ranking: Ranking | None = None,
) -> Fitted:
    """With `label_names`, also estimate the model's quality.

    Spare thresholds are those of rules that were not asked for, where they come almost free.
    `ranking` is what `rank_features` gave on these examples. Inner folds make their own.
    """
    if not method.is_auto:  # A named learner is as its authors made it.
        examples = replace(examples, names=None)
    return _fit(method, examples, seed, copy_rule, with_spare_thresholds, label_names, ranking)


def _fit(
    method: MethodSettings,
    examples: Examples,
    seed: int,
    copy_rule: CopyRule,
    with_spare_thresholds: bool = False,
    label_names: list[str] | None = None,
    ranking: Ranking | None = None,
) -> Fitted:
    n_rows, n_labels = examples.labels.shape
    picked = auto.resolved(method, examples.inputs, (n_rows, n_labels))
    is_sparse = bool(_declared(picked, "_is_sparse"))
    if not is_sparse:  # with many labels, a mask would not fit in memory
        examples = with_late_tags_unknown(examples)
    needs_scores = picked.chooses_threshold or picked.calibrate
    holds_out = bool(needs_scores or label_names)
    if holds_out and not is_sparse:
        what = f"Holding out {n_rows:,} rows with {n_labels:,} labels"
        require_memory(_DECISION_BYTES * n_rows * n_labels, what, "Use fewer labels.")
    takes_groups = "groups" in _declared(picked, "_takes")
    has_found_copies = holds_out or bool(picked.tune) or takes_groups
    if has_found_copies:
        examples = _with_copies(examples, picked, copy_rule)

    start = clock()
    params = _tuned(picked, examples, seed)
    fitted, shortcut = _fit_learner(picked, examples, seed, params, ranking)
    learnt = clock()
    fitted = replace(
        fitted,
        method=method,
        lone_labels=lone_labels_of(examples.labels) if method.is_auto else None,
        keeps_copies_together=copy_rule != "none",
        n_with_a_copy=n_with_a_copy(examples.copies),
        n_disagreeing=n_disagreeing(examples),
        fit_seconds=learnt - start,
    )

    is_cheap = with_spare_thresholds and not is_sparse and n_rows * n_labels <= _MOST_SPARE_SCORES
    if shortcut and is_cheap and not has_found_copies:
        examples = _with_copies(examples, picked, copy_rule)
    held = None
    if shortcut and (holds_out or is_cheap):
        held = held_out.by_shortcut(shortcut, fitted.learner, examples, seed)
    if held is None and holds_out:
        on_fold = partial(_on_fold, picked.undecided, examples, seed, params)
        held = held_out.by_folds(on_fold, examples, seed, is_sparse)

    if held and (needs_scores or is_cheap):
        may_force = method.is_auto and examples.labels.getnnz(axis=1).all()
        fitted = with_decision(fitted, held.scored, may_force)
    if method.is_auto:
        least = method.bounds(fitted.min_labels_by_rule).least
        fitted = replace(fitted, picked=auto.described(picked, least))
    threshold = threshold_for(picked.threshold, fitted.thresholds_by_rule)
    thresholds = None if threshold is None else np.full(n_labels, threshold, float)
    fitted = replace(fitted, thresholds=thresholds, threshold_seconds=clock() - learnt)
    if held and label_names:
        fitted = with_estimate(fitted, examples, held, label_names)
    return fitted


def held_out_by_folds(method: MethodSettings, examples: Examples) -> held_out.HeldOut:
    """Return the rows' scores from fits that did not see them, with no model of all the rows."""
    picked = auto.resolved(method, examples.inputs, examples.labels.shape)
    examples = _with_copies(examples, picked, "all")
    on_fold = partial(_on_fold, picked.undecided, examples, 0, {})
    return held_out.by_folds(on_fold, examples, 0, is_sampled=False)


def rank_features(
    method: MethodSettings, examples: Examples, seed: int, keeps: list[float]
) -> Ranking:
    """Fit only the method's selector, for the most features that any of `keeps` asks for."""
    assert method.select
    picked = auto.resolved(method, examples.inputs, examples.labels.shape)
    _, features = _fit_features(picked, examples)
    return _ranked(method.select, features, examples, seed, keeps)


def clock() -> float:
    """With several threads, count their seconds together, so that times compare as on one core."""
    return time.process_time() if threads.count() > 1 else time.perf_counter()


def _declared(method: MethodSettings, name: str) -> Any:
    return getattr(learner_class(method.use), name) if method.is_built_in else ()


def _with_copies(examples: Examples, method: MethodSettings, rule: CopyRule) -> Examples:
    """They are found among the training rows alone, so that no test row shapes an inner fold."""
    if rule == "all":
        return kept_together(examples, copies_among(examples.inputs))
    is_sensitive = method.calibrate or method.precision or "groups" in _declared(method, "_takes")
    return with_equal_texts(examples) if rule == "catalog" and is_sensitive else examples


def _tuned(method: MethodSettings, examples: Examples, seed: int) -> Params:
    if not method.tune:
        return {}
    inner = method if method.tunes_its_sets else method.undecided
    splitter = held_out.inner_splitter(method.tune.folds, seed)
    return best_params(method.tune, examples, splitter, partial(_on_fold, inner, examples, seed))


def _fit_features(method: MethodSettings, examples: Examples) -> tuple[Features, Any]:
    in_blocks = "columns" in _declared(method, "_takes")
    steps = Features.fit(examples.inputs, method, in_blocks)
    return steps, steps.transform(examples.inputs)


def _ranked(
    select: Select, features: Any, examples: Examples, seed: int, keeps: list[float]
) -> Ranking:
    _seed_globals(seed, not select.is_built_in)
    count = max(n_kept(keep, features.shape[1]) for keep in keeps)
    start = clock()
    with threads.in_blas():
        ranking = rank(select, features, examples.labels, seed, count)
    return ranking._replace(facts={"select_seconds": clock() - start})


def _seed_globals(seed: int, runs_users_code: bool) -> None:
    """A user's code may draw from these. Seeding PyTorch also reaches a GPU, so it is spared."""
    random.seed(seed)
    np.random.seed(seed)
    if runs_users_code and (torch := sys.modules.get("torch")):
        torch.manual_seed(seed)


def _fit_learner(
    method: MethodSettings, examples: Examples, seed: int, params: Params, ranking: Ranking | None
) -> tuple[Fitted, Callable[..., Any] | None]:
    """Also return any way of the learner's own to its out-of-fold scores."""
    learner = build(method, seed, params)
    labels = examples.labels
    steps, features = _fit_features(method, examples)
    if (select := method.select) and select.keep:
        if select.keep > features.shape[1]:
            text = f"keep is {select.keep}, but there are only {features.shape[1]} features."
            warnings.warn(text, stacklevel=1)
        ranking = ranking or _ranked(select, features, examples, seed, [select.keep])
        order = ranking.order[: n_kept(select.keep, features.shape[1])]
        keeps_places = steps.words is not None and "widths" in _declared(method, "_takes")
        steps = replace(steps, selection=Selection(order, keeps_places))
        features = steps.selected(features)
    _seed_globals(seed, not method.is_built_in or getattr(learner, "estimator", None) is not None)
    shortcut = evidence = names = None
    if isinstance(learner, External):
        what = f"Giving {method.use} {labels.shape[0]:,} rows of {labels.shape[1]:,} labels"
        require_memory(9 * labels.shape[0] * labels.shape[1], what, "Use fewer labels.")
        with threads.in_blas():
            learner.fit(features, labels.toarray(), examples.mask)
    else:
        mask = mask_for(learner.fit, labels, examples.mask)
        columns = steps.column_blocks.columns if steps.column_blocks else None
        groups = units_of(examples)
        if examples.names and "evidence" in learner._takes and not method.select:
            evidence = TrainingEvidence.of(examples, features, steps.encoder, groups)
        known = {
            "widths": steps.widths,
            "groups": groups,
            "columns": columns,
            "observed": examples.observed,
            "evidence": evidence,
        }
        told = {name: known[name] for name in learner._takes}
        shortcut = learner._fit_for_oof_scores(features, labels, **mask, **told)
        if evidence and (weights := learner.evidence_weights_).any():
            names = replace(evidence.names, weights=weights.reshape(evidence.names.weights.shape))

    n_other_columns, _ = steps.widths
    fitted = Fitted(
        method,
        seed,
        steps,
        learner,
        best_params=params,
        names=names,
        frequencies=examples.frequencies,
        skips_empty_texts=examples.inputs.texts is not None and not n_other_columns,
    )
    # The selector has seen every row's labels, so no row is held out from it.
    return fitted, None if method.select else shortcut


def _on_fold(
    method: MethodSettings, examples: Examples, seed: int, params: Params, split: Split
) -> Outputs:
    inner = method.model_copy(update={"params": method.params | params, "tune": None})
    # The examples carry any copies that were found.
    fitted = _fit(inner, examples[split.train], seed, copy_rule="none")
    return fitted.decided(examples.inputs[split.test])
