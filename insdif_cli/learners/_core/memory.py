"""How much memory there is, to refuse a fit that it cannot hold."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from insdif_cli.errors import InsdifError

GIB = 1 << 30
_PROC = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
# For each version of cgroups: its folder, its limit, and what counts against that for good.
_VERSIONS = {
    "": ("", "memory.max", "anon"),
    "memory": ("memory", "memory.limit_in_bytes", "total_rss"),
}


class Size(NamedTuple):
    n_train: int
    n_test: int
    n_features: int
    n_labels: int
    nonzeros: int  # among the training features


class NotEnoughMemoryError(InsdifError, MemoryError):
    """Raised before an allocation that would exhaust memory."""


def available_memory() -> int:
    """Return the bytes that this process may still take, under `ulimit -v` too."""
    room = [shared_memory()]
    process = psutil.Process()
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(limit - process.memory_info().vms)
    return max(0, min(room))


def shared_memory() -> int:
    """Return the bytes free for this process and its children, within every cgroup above it."""
    return max(0, min([psutil.virtual_memory().available, *_room_in_cgroups()]))


def _room_in_cgroups() -> Iterator[int]:
    if not _PROC.exists():
        return
    for line in _PROC.read_text().splitlines():
        _, controller, cgroup = line.split(":", 2)
        if controller not in _VERSIONS:
            continue
        root, limit_file, counted = _VERSIONS[controller]
        innermost = Path(cgroup.lstrip("/"))
        for group in (innermost, *innermost.parents):  # Slurm sets its limit on a parent
            with suppress(OSError, ValueError):  # hidden from here, or "max"
                folder = _CGROUPS / root / group
                limit = int((folder / limit_file).read_text())
                stats = folder / "memory.stat"
                used = (
                    re.findall(rf"^{counted} (\d+)", stats.read_text(), re.M)
                    if stats.exists()
                    else []
                )
                yield limit - sum(map(int, used))


def require_memory(needed: float, what: str, way_out: str) -> None:
    if needed < GIB / 64:
        return
    available = available_memory()
    if needed > available:
        raise NotEnoughMemoryError(
            f"{what} needs {needed / GIB:,.1f} GiB, and {available / GIB:,.1f} GiB is free. "
            f"{way_out} For many labels or rows, the learner local_ridge needs far less."
        )
