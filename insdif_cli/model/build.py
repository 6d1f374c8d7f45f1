"""Turning a method into an estimator."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from sklearn.base import clone

from insdif_cli.errors import InputError, listing
from insdif_cli.learners.registry import learner_class
from insdif_cli.model.external import External, OneVsRest
from insdif_cli.model.settings import MethodSettings, Params, is_nested
from insdif_cli.named_code import imported

_SEED_NAMES = ("random_state", "seed")


def build(method: MethodSettings, seed: int, chosen: Params) -> Any:
    """Return a fresh, unfitted estimator: a built-in learner or an `External` one."""
    make = partial(made, method.use, method.given, seed, **method.params | chosen)
    if method.is_built_in:
        return make()
    return (OneVsRest if method.one_vs_rest else External)(make)


def made(use: str, given: Any, seed: int, /, **params: Any) -> Any:
    factory, defaults = factory_of(use, given)
    # An object keeps a seed that it was given.
    is_object = isinstance(factory, partial)
    seeded = (k for k, v in defaults.items() if v is None or not is_object)
    values = {name: seed for name in seeded if name.rpartition("__")[2] in _SEED_NAMES}
    values |= {name: _resolved(seed, value) for name, value in params.items()}
    inner = {
        k: values.pop(k)
        for k in list(values)
        if "__" in k and k not in defaults and "**" not in defaults
    }
    estimator = factory(**values)
    if inner and getattr(estimator, "estimator", 0) is None and hasattr(estimator, "_default_base"):
        estimator.estimator = estimator._default_base()  # so that a grid can reach into it
    try:
        return estimator.set_params(**inner) if inner else estimator
    except (ValueError, AttributeError) as error:
        raise InputError(
            f"{use} cannot take {listing(inner)}: {error}", key=next(iter(inner))
        ) from None


def _resolved(seed: int, value: Any) -> Any:
    """Return a parameter's own copy of its value, where a mapping with `use` has become an
    estimator.
    """
    if is_nested(value):
        use, given = (value["use"], None) if isinstance(value["use"], str) else ("", value["use"])
        return made(use, given, seed, **value.get("params") or {})
    if type(value) in (list, tuple):
        return type(value)(_resolved(seed, each) for each in value)
    return deepcopy(value)


def factory_of(use: str, given: Any) -> tuple[Callable[..., Any], dict[str, Any]]:
    """Return what makes the estimator, and its parameters with their defaults.

    "**" stands for any.
    """
    if given is not None and not hasattr(given, "__qualname__"):
        params = given.get_params() if hasattr(given, "get_params") else vars(given)
        return partial(_copy_of, given), dict(params)
    factory = given if given is not None else (imported(use) if ":" in use else learner_class(use))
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
