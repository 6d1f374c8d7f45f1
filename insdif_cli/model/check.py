"""Refusing a method that cannot work, before any work."""

import re
import warnings
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone

from insdif_cli.errors import InputError, suggest
from insdif_cli.learners._core.validation import check_values
from insdif_cli.learners.registry import learner_class
from insdif_cli.model import auto
from insdif_cli.model.build import build, factory_of
from insdif_cli.model.external import OUTPUTS
from insdif_cli.model.ranking import selector_for
from insdif_cli.model.settings import MethodSettings, combinations, is_nested, plain
from insdif_cli.named_code import module_of

_NO_SETTINGS = ("random_state", "seed", "verbose", "n_jobs", "device", "accepts_sparse")


def check(method: MethodSettings, with_estimate: bool = False) -> dict[str, Any]:
    """Return a built-in learner's full parameters and its caveat. This runs a user's code."""
    found = _check_learner(method, with_estimate)
    if method.select:
        if method.raw_text:
            raise InputError("raw_text gives the texts themselves, so there is nothing to select.")
        selector = selector_for(method.select, seed=0, count=1)
        _check_score_function(selector)
        found["lineage"] = found.get("lineage") or _lineage_of(selector)
        if not method.select.is_built_in:
            kind = type(selector) if isinstance(method.select.use, str) else method.select.use
            set_here = {*method.select.params, "keep"}
            found["selector_defaults"] = _defaults_of(method.select.name, kind, set_here)
    return found


def _check_score_function(selector: Any) -> None:
    """Most of scikit-learn's take a single label."""
    function = getattr(selector, "score_func", None)
    if function and getattr(function, "__module__", "").startswith("sklearn."):
        try:
            function(np.eye(4), np.eye(4, dtype=int))
        except ValueError:
            raise InputError(
                f"{function.__name__} scores features for a single label, so it cannot select "
                "here. Give the selector `params: {score_func: chi2}`, which takes several."
            ) from None


def _check_learner(method: MethodSettings, with_estimate: bool) -> dict[str, Any]:
    if method.raw_text and (method.text or method.encoder):
        raise InputError("raw_text gives the texts themselves, so drop `text` and `encoder`.")
    if method.is_auto:
        return _check_auto(method)
    grid = method.grid
    first = next(combinations(grid))
    settings = [first] + [first | {name: value} for name in grid for value in grid[name][1:]]
    found: dict[str, Any] = {}
    if method.is_built_in:
        if method.one_vs_rest:
            raise InputError(f"{method.use} is multi-label already, so drop one_vs_rest.")
        if method.raw_text:
            raise InputError(f"{method.use} learns from TF-IDF, so drop raw_text.")
        learner = learner_class(method.use)
        for setting in settings:
            outer = {k: v for k, v in (method.params | setting).items() if "__" not in k}
            nested = {k: None for k, v in outer.items() if is_nested(v)}
            check_values(method.use, learner, outer | nested)
            _check_nested(method.params | setting)
            estimator = build(method, 0, setting)
            check_values(method.use, learner, estimator.get_params(deep=False))
            _check_scikit_learns(getattr(estimator, "estimator", None))
        defaults = (learner().get_params(deep=False) | method.params).items()
        params = {k: v for k, v in defaults if k not in grid and v is not None}
        found = {"params": params, "caveat": learner._caveat, "tag": learner._tag}
    else:
        for setting in settings:
            estimator = _check_external(method, setting)
        defaults_left = _defaults_of(method.use, method.given, {*method.params, *grid})
        found = {"lineage": _lineage_of(estimator), "defaults": defaults_left}

    has_scores = any(hasattr(estimator, output) for output in OUTPUTS[:2])
    if method.threshold is not None and not has_scores:
        raise InputError(
            f"{method.use} gives no scores, so there is nothing to apply a threshold to."
        )
    if (method.min_labels or method.max_labels) and not has_scores:
        raise InputError(f"{method.use} gives no scores, which min_labels and max_labels need.")
    if (method.calibrate or with_estimate) and not has_scores:
        raise InputError(f"{method.use} gives no scores, which calibration and a report need.")
    if tune := method.tune:
        has_sets = hasattr(estimator, "predict") or method.threshold is not None
        if not (has_scores if tune.load_metric().needs_scores else has_sets):
            raise InputError(f"{method.use} gives no {tune.metric}, so it cannot be tuned by it.")
    return found


def _defaults_of(use: str, given: Any, set_here: set[str]) -> dict[str, Any]:
    """Return the plain values that a user's class runs with, where the config sets none.

    scikit-learn's classes have dozens, which its own manual lists.
    """
    if use.startswith("sklearn."):
        return {}
    defaults = {}
    for name, value in factory_of(use, given)[1].items():
        parts = value if isinstance(value, list | tuple) else [value]
        is_plain = all(isinstance(part, str | Real) for part in parts)
        if is_plain and name not in {*set_here, *_NO_SETTINGS} and not name.startswith("_"):
            defaults[name] = plain(value)
    return defaults


def _lineage_of(estimator: Any) -> list[str]:
    """Return a user's class and its bases, named alike however their files were imported."""
    names = []
    for kind in type(estimator).__mro__:
        if kind.__module__.partition(".")[0] not in ("builtins", "abc", "sklearn", "insdif_cli"):
            module = kind.__module__.rpartition(".")[2].removeprefix(module_of(".py:"))
            names.append(f"{module}:{kind.__name__}")
    return names


def _check_auto(method: MethodSettings) -> dict[str, Any]:
    for name in (*method.params, *method.grid):
        if name != "random_state":
            raise InputError(
                f"auto has no parameter {name!r}. Name its learner to set one: text_ridge on text, "
                "or blend on a table.",
                key=name,
            )
    if method.raw_text:
        raise InputError("auto learns from TF-IDF, so drop raw_text.")
    check(method.model_copy(update={"use": auto.LEARNERS[0]}))
    return {"params": method.params}


def _check_names(use: str, given: Any, params: dict[str, Any]) -> None:
    _, known = factory_of(use, given)
    for name in params:
        if not {name, name.partition("__")[0], "**"} & known.keys():
            raise InputError(f"{use} has no parameter {name!r}. {suggest(name, known)}", key=name)
    _check_nested(params)


def _check_nested(params: dict[str, Any]) -> None:
    for value in params.values():
        if is_nested(value) and isinstance(value["use"], str):
            _check_names(value["use"], None, value.get("params") or {})


def _check_external(method: MethodSettings, setting: dict[str, Any]) -> Any:
    _check_names(method.use, method.given, method.params | setting)
    estimator = build(method, 0, setting).make()
    if not hasattr(estimator, "fit") or not any(hasattr(estimator, name) for name in OUTPUTS):
        raise InputError(f"{method.use} needs fit, and one of {', '.join(OUTPUTS)}.")
    _check_scikit_learns(estimator)
    return estimator


def _check_scikit_learns(estimator: Any) -> None:
    """scikit-learn checks its parameters only in `fit`, so fit a copy to a single example."""
    if not type(estimator).__module__.startswith("sklearn."):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            clone(estimator).fit(np.zeros((1, 1)), np.zeros(1, int))
    except Exception as error:  # most estimators refuse such data, which says nothing here
        if named := re.match(r"The '(\w+)' parameter of", str(error)):
            raise InputError(str(error), key=named[1]) from None
