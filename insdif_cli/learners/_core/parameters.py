"""The values that a learner's parameters take. A learner declares each by its annotation."""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from numbers import Integral, Real
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import numpy as np

from insdif_cli.errors import InputError, suggest


class Values(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]


def _number(test: Callable[[Any], bool], kind: Any = Real) -> Callable[[Any], bool]:
    return lambda v: isinstance(v, kind) and not isinstance(v, bool) and v < math.inf and test(v)


def _are_positive(values: Any) -> bool:
    is_list = isinstance(values, list | tuple | np.ndarray)
    return is_list and len(values) > 0 and all(map(_number(lambda v: v > 0), values))


def _is_classifier(value: Any) -> bool:
    return value is None or (hasattr(value, "fit") and not inspect.isclass(value))


def _is_order(value: Any) -> bool:
    if isinstance(value, list | tuple | range | np.ndarray):
        return all(map(_number(lambda v: v >= 0, Integral), value))
    return isinstance(value, str) and value == "random"


def _is_seed(value: Any) -> bool:
    is_generator = value is None or isinstance(value, np.random.RandomState)
    return is_generator or _number(lambda v: 0 <= v < 2**32, Integral)(value)


Count = Annotated[int, Values("a whole number from 1", _number(lambda v: v >= 1, Integral))]
Positive = Annotated[float, Values("a number above 0", _number(lambda v: v > 0))]
NotNegative = Annotated[float, Values("a number from 0", _number(lambda v: v >= 0))]
Share = Annotated[float, Values("a number above 0, at most 1", _number(lambda v: 0 < v <= 1))]
Positives = Annotated[Sequence[float], Values("a list of numbers above 0", _are_positive)]
Flag = Annotated[bool, Values("true or false", lambda v: isinstance(v, bool | np.bool_))]
Base = Annotated[Any, Values("a classifier", _is_classifier)]
Order = Annotated[Any, Values("random, or a list of whole numbers", _is_order)]
Seed = Annotated[Any, Values("a whole number from 0", _is_seed)]


def parameters_of(learner: Any) -> dict[str, Values]:
    return {field.name: _values(field.type) for field in fields(learner)}


def meanings_of(learner: Any) -> dict[str, str]:
    """What the docstring's Args say of each parameter."""
    section = (inspect.getdoc(learner) or "").partition("Args:\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}


def check_values(owner: str, learner: Any, given: Mapping[str, Any]) -> None:
    known = parameters_of(learner)
    for name, value in given.items():
        if name not in known:
            raise InputError(f"{owner} has no parameter {name!r}. {suggest(name, known)}", key=name)
        if not known[name].accepts(value):
            problem = f"{owner}'s {name} must be {known[name].description}, not {value!r}."
            raise InputError(problem, key=name)


def _values(annotation: Any) -> Values:
    parts = get_args(annotation)
    if get_origin(annotation) is Annotated:
        return parts[1]
    if get_origin(annotation) is Literal:
        return Values(" or ".join(parts), lambda value: isinstance(value, str) and value in parts)
    if type(None) in parts:
        description, accepts = _values(parts[0])
        return Values(description, lambda value: value is None or accepts(value))
    return Values("any value", lambda _: True)
