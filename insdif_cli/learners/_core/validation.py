"""The values that a learner's parameters take. pydantic checks each by its annotation."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

import numpy as np
from pydantic import AfterValidator, Field, InstanceOf, TypeAdapter, ValidationError

from insdif_cli.errors import InputError, suggest


def _can_fit(value: Any) -> None:
    if value is not None and (isinstance(value, type) or not hasattr(value, "fit")):
        raise ValueError


def _number(description: str, **bounds: Any) -> Any:
    return Field(description=description, allow_inf_nan=False, **bounds)


Count = Annotated[int, Field(description="a whole number from 1", ge=1)]
Positive = Annotated[float, _number("a number above 0", gt=0)]
NotNegative = Annotated[float, _number("a number from 0", ge=0)]
Share = Annotated[float, _number("a number above 0, at most 1", gt=0, le=1)]
Proportion = Annotated[float, _number("a number from 0 to 1", ge=0, le=1)]
Positives = Annotated[
    Sequence[Positive], Field(description="a list of numbers above 0", min_length=1)
]
ClassWeight = Literal["balanced"]
Flag = Annotated[bool, Field(description="true or false")]
Base = Annotated[Any, Field(description="a classifier"), AfterValidator(_can_fit)]
_Index = Annotated[int, Field(ge=0, lt=2**32)]
Order = Annotated[
    Literal["random"] | list[_Index], Field(description="random, or a list of whole numbers")
]
Seed = Annotated[
    _Index | InstanceOf[np.random.RandomState] | None, Field(description="a whole number from 0")
]
_adapter = cache(TypeAdapter)


def parameters_of(learner: Any) -> dict[str, str]:
    """Describe the values that each parameter takes."""
    return {field.name: _description(field.type) for field in fields(learner)}


def check_values(owner: str, learner: Any, given: Mapping[str, Any]) -> None:
    known: dict[str, Any] = {field.name: field.type for field in fields(learner)}
    for name, value in given.items():
        if name not in known:
            raise InputError(f"{owner} has no parameter {name!r}. {suggest(name, known)}", key=name)
        try:
            _adapter(known[name]).validate_python(_without_numpy(value), strict=True)
        except ValidationError:
            problem = f"{owner}'s {name} must be {_description(known[name])}, not {value!r}."
            raise InputError(problem, key=name) from None


def _without_numpy(value: Any) -> Any:
    if isinstance(value, tuple | list | range):
        return list(map(_without_numpy, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _description(annotation: Any) -> str:
    parts = get_args(annotation)
    if get_origin(annotation) is Annotated:
        return parts[1].description
    if get_origin(annotation) is Literal:
        return " or ".join(parts)
    return _description(parts[0]) if type(None) in parts else "any value"
