"""One method on one split: a pure function of its inputs and its seed."""

import json
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Split
from insdif_cli.datasets.copies.finding import CopyRule
from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.machine import cpu_name
from insdif_cli.experiment.outcome import Outcome
from insdif_cli.experiment.studies.change import Change
from insdif_cli.model.decision import decide
from insdif_cli.model.fitted import empty_texts_in
from insdif_cli.model.fitting import clock, fit, rank_features
from insdif_cli.model.ranking import Ranking
from insdif_cli.model.settings import MethodSettings


def run_trial(
    method: MethodSettings,
    examples: Examples,
    split: Split,
    seed: int,
    change: Change | None = None,
    copy_rule: CopyRule = "all",
    ranking: Ranking | None = None,
) -> Outcome:
    """This is for a worker process, since it reseeds the global generators."""
    train = _training_part(examples, split, change)
    test = examples[split.test]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        fitted = fit(method, train, seed, copy_rule, with_spare_thresholds=True, ranking=ranking)
        start = clock()
        skipped = fitted.skipped_rows(test.inputs)
        outputs = decide(fitted.outputs(test.inputs), None, skipped)
        predict_seconds = clock() - start
        history = _history_of(fitted.learner)
    messages = [*(ranking.facts["warnings"] if ranking else ()), *_messages(caught)]
    diagnostics = getattr(fitted.learner, "_diagnostics", None) or {}
    diagnostics = diagnostics | ({"picked": fitted.picked} if fitted.picked else {})
    facts = {
        "fit_seconds": fitted.fit_seconds,
        "cut_seconds": fitted.threshold_seconds,
        "predict_seconds": predict_seconds,
        "cpu": cpu_name(),
        "n_train": len(train),
        "tuned": json.dumps(fitted.best_params, default=str) if fitted.best_params else "",
        "warnings": " | ".join(messages[:5]),
        "diagnostics": json.dumps(diagnostics) if diagnostics else "",
    }
    if ranking:
        facts["select_seconds"] = ranking.facts["select_seconds"]
    truth = test.labels if test.truth is None else test.truth
    labels = truth if sparse.issparse(outputs[0]) else truth.toarray()
    return Outcome(
        facts,
        split.test,
        labels,
        *outputs,
        thresholds_by_rule=fitted.thresholds_by_rule,
        history=history,
        skipped_rows=skipped,
        unforced_rows=empty_texts_in(test.inputs),
        min_labels_by_rule=fitted.min_labels_by_rule,
        lone_labels=fitted.lone_labels,
        observed=test.observed,
    )


def run_selector(
    method: MethodSettings,
    examples: Examples,
    split: Split,
    seed: int,
    change: Change | None,
    copy_rule: CopyRule,
    keeps: list[float],
) -> Ranking:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        ranking = rank_features(method, _training_part(examples, split, change), seed, keeps)
    return ranking._replace(facts=ranking.facts | {"warnings": _messages(caught)})


def _training_part(examples: Examples, split: Split, change: Change | None) -> Examples:
    """Where the labels are candidates, nothing that is fitted gets the truth."""
    train = replace(examples, truth=None)[split.train]
    return change.applied_to(train) if change else train


def _messages(caught: list[warnings.WarningMessage]) -> list[str]:
    return list(dict.fromkeys(" ".join(str(each.message).split()) for each in caught))


def _history_of(learner: Any) -> dict[str, Floats] | None:
    """Some libraries use the name for another thing, so that is no reason to fail a trial."""
    if (history := getattr(learner, "history_", None)) is None:
        return None
    try:
        return {str(name): np.array([float(v) for v in curve]) for name, curve in history.items()}
    except (AttributeError, TypeError, ValueError):
        shape = 'such as {"objective": [9.1, 4.2]}'
        warnings.warn(
            f"history_ is not stored: it must be lists of numbers by name, {shape}.", stacklevel=1
        )
        return None
