"""Timing, memory, and a row of the results."""

import gc
import multiprocessing
import re
import statistics
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

GIB = 1 << 30


class Row(NamedTuple):
    work: str
    measured: str
    result: str
    target: str
    is_met: bool


def at_least(work: str, slow: float, fast: float, target: float) -> Row:
    measured = f"{fast:.3g} s against {slow:.3g} s"
    return Row(
        work, measured, f"{slow / fast:.3g}x faster", f"at least {target:g}x", slow / fast >= target
    )


def at_most(work: str, ours: float, base: float, target: float, unit: str = "s") -> Row:
    measured = f"{ours:.3g} {unit} against {base:.3g} {unit}"
    return Row(work, measured, f"{ours / base:.2f}x", f"at most {target:g}x", ours / base <= target)


def under(work: str, peak: int, gib: int) -> Row:
    return Row(work, "whole process", f"{peak / GIB:.2f} GiB", f"under {gib} GiB", peak < gib * GIB)


def seconds(job: Callable[[], Any]) -> float:
    gc.collect()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def medians(*jobs: Callable[[], Any], repeats: int = 7) -> list[float]:
    """After a warm-up the jobs take turns, so that a slow spell of the machine falls on all."""
    rounds = [list(map(seconds, jobs)) for _ in range(repeats + 1)]
    return list(map(statistics.median, zip(*rounds[1:], strict=True)))


def allocated_megabytes(job: Callable[[], Any]) -> float:
    """The peak of what the job itself allocates, so that the interpreter flatters no ratio."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def in_fresh_process(job: Callable[[], float]) -> tuple[float, int]:
    """What the job returns, and the peak resident bytes of a new process that runs it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, job).result()


def _with_peak(job: Callable[[], float]) -> tuple[float, int]:
    threadpool_limits(1)
    result, status = job(), Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss would include the parent's peak
        return result, 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
    import resource

    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
