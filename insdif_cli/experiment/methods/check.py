"""Refusing a method that cannot work, before any work."""

from typing import Any

from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.methods.build import build, factory_of
from insdif_cli.experiment.methods.foreign import OUTPUTS
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.methods.tuning import combinations, is_nested
from insdif_cli.learners._core.parameters import check_values
from insdif_cli.learners.registry import learner_class
from insdif_cli.metrics.definition import metric_named


def check(method: Method) -> dict[str, Any]:
    """What only its estimator can tell of a method. This runs a foreign one's code."""
    grid = method.tune.grid if method.tune else {}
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
            own = {k: v for k, v in (method.params | setting).items() if "__" not in k}
            nested = {k: None for k, v in own.items() if is_nested(v)}
            check_values(method.use, learner, own | nested)
            _check_nested(method, method.params | setting)
            estimator = build(method, 0, setting)
            check_values(method.use, learner, estimator.get_params(deep=False))
            _check_scikit_learns(getattr(estimator, "estimator", None), None)
        defaults = (learner().get_params(deep=False) | method.params).items()
        params = {k: v for k, v in defaults if k not in grid and v is not None}
        found = {"params": params, "caveat": learner._caveat, "tag": learner._tag}
    else:
        *_, estimator = (_check_foreign(method, setting) for setting in settings)

    has_scores = any(hasattr(estimator, output) for output in OUTPUTS[:2])
    if method.threshold is not None and not has_scores:
        raise InputError(
            f"{method.use} gives no scores, so there is nothing for a threshold to cut."
        )
    if tune := method.tune:
        has_sets = hasattr(estimator, "predict") or method.threshold is not None
        if not (has_scores if metric_named(tune.metric).needs_scores else has_sets):
            raise InputError(f"{method.use} gives no {tune.metric}, so it cannot be tuned by it.")
    return found


def _check_names(method: Method, use: str, given: Any, params: dict[str, Any]) -> None:
    _, known = factory_of(method, use, given)
    for name in params:
        if not {name, name.partition("__")[0], "**"} & known.keys():
            raise InputError(f"{use} has no parameter {name!r}. {suggest(name, known)}", key=name)
    _check_nested(method, params)


def _check_nested(method: Method, params: dict[str, Any]) -> None:
    for value in filter(is_nested, params.values()):
        if isinstance(value["use"], str):
            _check_names(method, value["use"], None, value.get("params") or {})


def _check_foreign(method: Method, setting: dict[str, Any]) -> Any:
    _check_names(method, method.use, method.given, method.params | setting)
    estimator = build(method, 0, setting).make()
    if not hasattr(estimator, "fit") or not any(hasattr(estimator, name) for name in OUTPUTS):
        raise InputError(f"{method.use} needs fit, and one of {', '.join(OUTPUTS)}.")
    _check_scikit_learns(estimator, method.params | setting)
    return estimator


def _check_scikit_learns(estimator: Any, given: dict[str, Any] | None) -> None:
    """scikit-learn checks its parameters as fit begins, before it misses the data."""
    if not type(estimator).__module__.startswith("sklearn."):
        return
    own = estimator.get_params(deep=False)
    # One by one first, to know which it is.
    for name in (*(own.keys() & (given or {})), None):
        try:
            type(estimator)(**{name: own[name]} if name else own).fit(None, None)
        except Exception as error:
            if type(error).__name__ == "InvalidParameterError":
                raise InputError(str(error), key=name) from None
