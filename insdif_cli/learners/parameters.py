"""What each parameter of a learner means and which values it takes."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from insdif_cli.errors import InputError, suggest


class Values(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]


class Parameter(NamedTuple):
    values: Values
    meaning: str


def _is_number(value: Any, kind: type = Real) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool) and abs(value) < math.inf  # type: ignore[arg-type]


def one_of(*words: str) -> Values:
    return Values(" or ".join(words), lambda value: isinstance(value, str) and value in words)


def optional(values: Values) -> Values:
    return Values(values.description, lambda value: value is None or values.accepts(value))


def _are_positive(values: Any) -> bool:
    is_list = isinstance(values, list | tuple | np.ndarray)
    return is_list and len(values) > 0 and all(map(POSITIVE.accepts, values))


def _is_seed(value: Any) -> bool:
    is_generator = isinstance(value, np.random.RandomState)
    return is_generator or (_is_number(value, Integral) and 0 <= value < 2**32)


COUNT = Values("a whole number from 1", lambda value: _is_number(value, Integral) and value >= 1)
POSITIVE = Values("a number above 0", lambda value: _is_number(value) and value > 0)
NOT_NEGATIVE = Values("a number from 0", lambda value: _is_number(value) and value >= 0)
SHARE = Values("a number above 0, at most 1", lambda value: _is_number(value) and 0 < value <= 1)
POSITIVE_LIST = Values("a list of numbers above 0", _are_positive)
FLAG = Values("true or false", lambda value: isinstance(value, bool | np.bool_))
SEED = Parameter(
    optional(Values("a whole number from 0", _is_seed)), "the seed; a run passes its own"
)


def check_values(owner: str, known: Mapping[str, Parameter], given: Mapping[str, Any]) -> None:
    for name, value in given.items():
        if name not in known:
            raise InputError(f"{owner} has no parameter {name!r}. {suggest(name, known)}")
        allowed = known[name].values
        if not allowed.accepts(value):
            raise InputError(f"{owner}'s {name} must be {allowed.description}, not {value!r}.")
