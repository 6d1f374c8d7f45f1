"""Rough costs of a fit, to order trials and to refuse what memory cannot hold."""

import math
from pathlib import Path
from typing import NamedTuple

import psutil

from insdif_cli.errors import InsdifError

GIB = 1 << 30
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Size(NamedTuple):
    n_train: int
    n_test: int
    n_features: int
    n_labels: int
    nonzeros: int  # among the training features


class Cost(NamedTuple):
    seconds: float
    memory: float  # bytes, beyond the data itself


def unknown_cost(size: Size) -> Cost:
    """Of a method that does not say. It may be long, so it starts first."""
    return Cost(math.inf, memory=8 * (size.n_train + size.n_test) * size.n_features)


class NotEnoughMemoryError(InsdifError, MemoryError):
    """Raised before an allocation that would exhaust memory."""


def available_memory() -> int:
    """Free bytes on this machine, or the container's limit where that is less."""
    limits = [Path(file).read_text().strip() for file in _CGROUP_LIMITS if Path(file).is_file()]
    return min([psutil.virtual_memory().available, *map(int, filter(str.isdigit, limits))])


def require_memory(needed: float, what: str, way_out: str) -> None:
    if needed < GIB / 64:
        return
    available = available_memory()
    if needed > available:
        raise NotEnoughMemoryError(
            f"{what} needs {needed / GIB:,.1f} GiB, and {available / GIB:,.1f} GiB is free. "
            f"{way_out}"
        )
