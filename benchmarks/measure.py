"""Timing, memory, and a row of the results."""

import cProfile
import gc
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from threadpoolctl import threadpool_limits

GIB = 1 << 30
INSDIF = sys.executable, "-m", "insdif_cli"
_NOISE = 0.05  # a time ratio this near its target may miss it in the next run


class Row(NamedTuple):
    work: str
    measured: str
    result: str
    target: str = "none"
    met: str = ""


def verdict(room: float) -> str:
    """`room` is above 1 where the target is passed."""
    return "yes" if room >= 1 + _NOISE else "**too close**" if room >= 1 else "**no**"


def _figure(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:,.0f}"


def at_least(work: str, slow: float, fast: float, target: float) -> Row:
    measured, ratio = f"{fast:.3g} s against {slow:.3g} s", slow / fast
    result = f"{ratio:.3g}x faster"
    return Row(work, measured, result, f"at least {target:g}x", verdict(ratio / target))


def at_most(work: str, ours: float, base: float, target: float, unit: str = "s") -> Row:
    measured, ratio = f"{_figure(ours)} {unit} against {_figure(base)} {unit}", ours / base
    return Row(work, measured, f"{ratio:.2f}x", f"at most {target:.3g}x", verdict(target / ratio))


def under(work: str, peak: int, gib: int) -> Row:
    result = f"{peak / GIB:.2f} GiB"
    return Row(work, "whole process", result, f"under {gib} GiB", verdict(gib * GIB / peak))


def parts(whole: float, steps: dict[str, float]) -> Iterator[Row]:
    """Rows that break down the one above them."""
    for step, spent in (steps | {"the rest": whole - sum(steps.values())}).items():
        yield Row(f"· {step}", f"{spent:.3g} s", f"{spent / whole:.0%}", "")


def profile(job: Callable[[], Any], steps: dict[str, Any], repeats: int = 1) -> Iterator[Row]:
    """The time that a job spends in each of some functions."""
    profiler = cProfile.Profile()
    whole = sum(seconds(partial(profiler.runcall, job)) for _ in range(repeats))
    spent = {entry.code: entry.totaltime / repeats for entry in profiler.getstats()}
    return parts(whole / repeats, {step: spent[each.__code__] for step, each in steps.items()})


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


def command(
    *arguments: Any, folder: str, on_one_core: bool = False, **variables: str
) -> Callable[[], Any]:
    """A whole process. With one job, `insdif run` would still use a second core for itself."""

    def confine() -> None:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    return partial(
        subprocess.run,
        list(map(str, arguments)),
        cwd=folder,
        env=os.environ | variables,
        preexec_fn=confine if on_one_core and sys.platform == "linux" else None,
        check=True,
        capture_output=True,
    )


def whole_command(*arguments: str, folder: Path) -> tuple[float, int]:
    """Run insdif on one core. Return its seconds, and the peak of all its processes' memory."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen([*INSDIF, *arguments], cwd=folder, stdout=log, stderr=log)
        if sys.platform == "linux":
            process.cpu_affinity(process.cpu_affinity()[-1:])
        while process.poll() is None:
            with suppress(psutil.Error):  # one of them has just ended
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.02)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(log.read().decode())
    return time.perf_counter() - start, peak
