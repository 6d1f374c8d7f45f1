"""Turning a method into an estimator, and checking it before any work."""

import importlib
import inspect
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from insdif_cli.errors import InputError, InsdifError, suggest
from insdif_cli.experiment.foreign import OUTPUTS, Foreign, OneVsRest
from insdif_cli.experiment.methods import Method, combinations
from insdif_cli.files import PACKAGE
from insdif_cli.learners.base import parameters_of
from insdif_cli.learners.parameters import check_values
from insdif_cli.learners.registry import learner_class
from insdif_cli.metrics import METRICS

_SEED_NAMES = ("random_state", "seed")


def build(method: Method, seed: int, chosen: dict[str, Any]) -> Any:
    """A fresh, unfitted estimator: a built-in learner or a `Foreign` one."""
    factory = _factory(method)
    seeds = {name: seed for name in _SEED_NAMES if name in _signature(factory)}
    params = seeds | method.params | chosen
    if method.is_built_in:
        return factory(**params)
    return (OneVsRest if method.one_vs_rest else Foreign)(factory, params)


def check(method: Method) -> dict[str, Any]:
    """Refuse a method that cannot work. Return its parameters, with a built-in's defaults."""
    grid = method.tune.grid if method.tune else {}
    first = next(combinations(grid))
    settings = [first] + [first | {name: value} for name in grid for value in grid[name][1:]]
    if method.is_built_in:
        if method.one_vs_rest:
            raise InputError(f"{method.use} is multi-label already, so drop one_vs_rest.")
        learner = learner_class(method.use)
        for setting in settings:
            check_values(method.use, parameters_of(learner), method.params | setting)
        estimator = learner(**method.params)
        params = {
            k: v for k, v in estimator.get_params().items() if k not in grid and v is not None
        }
    else:
        params = method.params
        for setting in settings:
            estimator = _check_foreign(method, setting)

    has_scores = any(hasattr(estimator, output) for output in OUTPUTS[:2])
    needs_scores = method.tune and METRICS[method.tune.metric].needs_scores
    if method.tune and not (has_scores if needs_scores else hasattr(estimator, "predict")):
        raise InputError(
            f"{method.use} gives no {method.tune.metric}, so it cannot be tuned by it."
        )
    return params


def describe_exception(error: BaseException) -> str:
    """A traceback through the user's code, or just the message of one of our own errors."""
    report = traceback.TracebackException.from_exception(error)
    frames = [f for f in report.stack if not _is_ours(f.filename)]
    if isinstance(error, InsdifError) and not frames:
        return str(error)
    if frames or isinstance(error, SyntaxError):
        report.stack = traceback.StackSummary.from_list(frames)
    return "".join(report.format()).rstrip()


def _is_ours(filename: str) -> bool:
    return Path(filename).is_relative_to(PACKAGE) or "importlib" in filename


def _factory(method: Method) -> Callable[..., Any]:
    if method.is_built_in:
        return learner_class(method.use)
    name, _, class_name = method.use.rpartition(":")
    try:
        module = method.file.load() if method.file else importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"importing {name} failed:\n{describe_exception(error)}") from error
    if not callable(getattr(module, class_name, None)):
        classes = [key for key, value in vars(module).items() if inspect.isclass(value)]
        raise InputError(f"{name} has no class {class_name!r}. {suggest(class_name, classes)}")
    return getattr(module, class_name)


def _signature(factory: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(factory).parameters)
    except ValueError:  # a compiled class may not say, and is then given what the config has
        return {"kwargs": inspect.Parameter("kwargs", inspect.Parameter.VAR_KEYWORD)}


def _check_foreign(method: Method, setting: dict[str, Any]) -> Any:
    known = _signature(_factory(method))
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values()):
        for name in method.params | setting:
            if name not in known:
                raise InputError(f"{method.use} has no parameter {name!r}. {suggest(name, known)}")
    try:
        estimator = build(method, 0, setting).make()
    except (Exception, SystemExit) as error:
        raise InputError(f"creating {method.use} failed:\n{describe_exception(error)}") from error
    if not hasattr(estimator, "fit") or not any(hasattr(estimator, name) for name in OUTPUTS):
        raise InputError(f"{method.use} needs fit, and one of {', '.join(OUTPUTS)}.")
    if type(estimator).__module__.startswith("sklearn."):
        try:
            # scikit-learn checks its parameters as fit begins, before it misses the data.
            estimator.fit(None, None)
        except Exception as error:
            if type(error).__name__ == "InvalidParameterError":
                raise InputError(str(error)) from error
    return estimator
