"""Numba compilation with a cache wherever one can be kept."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        # Beside the source, or in the user's cache folder when the install is read-only.
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        # Neither is writable, so each process compiles for itself.
        return cast(Function, numba.njit(**options)(function))
