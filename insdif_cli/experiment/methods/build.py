"""Turning a method into an estimator."""

import importlib
import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from sklearn.base import clone

from insdif_cli.arrays import Matrix
from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.methods.foreign import Foreign, OneVsRest
from insdif_cli.experiment.outcome import Outputs
from insdif_cli.learners.base import scores_and_predictions
from insdif_cli.learners.registry import learner_class

if TYPE_CHECKING:
    from insdif_cli.experiment.methods.method import Method

_SEED_NAMES = ("random_state", "seed")


def build(method: "Method", seed: int, chosen: dict[str, Any]) -> Any:
    """A fresh, unfitted estimator: a built-in learner or a `Foreign` one."""
    factory, defaults = factory_of(method)
    # An object keeps a seed that it was given.
    is_object = isinstance(factory, partial)
    seeded = (k for k, v in defaults.items() if v is None or not is_object)
    seeds = {name: seed for name in seeded if name.rpartition("__")[2] in _SEED_NAMES}
    params = seeds | method.params | chosen
    if method.is_built_in:
        return factory(**params)
    return (OneVsRest if method.one_vs_rest else Foreign)(factory, params)


def outputs_of(model: Any, features: Matrix) -> Outputs:
    if isinstance(model, Foreign):
        return model.outputs(features)
    return scores_and_predictions(model, features)


def factory_of(method: "Method") -> tuple[Callable[..., Any], dict[str, Any]]:
    """What makes the estimator, and its parameters with their defaults. "**" stands for any."""
    given = method.given
    if given is not None and not hasattr(given, "__qualname__"):
        own = given.get_params() if hasattr(given, "get_params") else vars(given)
        return partial(_copy_of, given), dict(own)
    factory = given or (learner_class(method.use) if method.is_built_in else _imported(method))
    try:
        parameters = inspect.signature(factory).parameters.values()
    except ValueError:  # a compiled class may not say, and is then given what the config has
        return factory, {"**": None}
    return factory, {"**" if p.kind is p.VAR_KEYWORD else p.name: p.default for p in parameters}


def _copy_of(estimator: Any, /, **params: Any) -> Any:
    copy = clone(estimator, safe=False)
    if hasattr(copy, "set_params"):
        copy.set_params(**params)
    else:
        vars(copy).update(params)
    return copy


def _imported(method: "Method") -> Any:
    name, _, class_name = method.use.rpartition(":")
    file = method.files.get(method.use)
    module = importlib.import_module(file.module if file else name)
    if not callable(getattr(module, class_name, None)):
        classes = [key for key, value in vars(module).items() if inspect.isclass(value)]
        raise InputError(f"{name} has no class {class_name!r}. {suggest(class_name, classes)}")
    return getattr(module, class_name)
