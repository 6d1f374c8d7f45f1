"""Timing, memory, and a row of the results."""

import gc
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import psutil

GIB = 1 << 30
INSDIF = sys.executable, "-m", "insdif_cli"
SCRIPT = sys.executable, str(Path(__file__).with_name("scripts.py"))
_NOISE = 0.05  # a time ratio this near its target may miss it in the next run


class Row(NamedTuple):
    work: str
    measured: str
    result: str
    target: str = "none"
    met: str = ""


class Cost(NamedTuple):
    seconds: float
    peak: int  # resident bytes, summed over the command's processes
    busy_seconds: float  # summed over the machine's cores, so nothing else should be running


def verdict(room: float) -> str:
    """`room` is above 1 where the target is passed."""
    return "yes" if room >= 1 + _NOISE else "**too close**" if room >= 1 else "**no**"


def _figure(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:,.0f}"


def at_least(work: str, slow: float, fast: float, target: float) -> Row:
    measured, ratio = f"{fast:.3g} s against {slow:.3g} s", slow / fast
    result = f"{ratio:.3g}x faster"
    return Row(work, measured, result, f"at least {target:g}x", verdict(ratio / target))


def at_most(work: str, ours: float, base: float, target: float | None, unit: str = "s") -> Row:
    measured, ratio = f"{_figure(ours)} {unit} against {_figure(base)} {unit}", ours / base
    judged = (f"at most {target:.3g}x", verdict(target / ratio)) if target else ()
    return Row(work, measured, f"{ratio:.2f}x", *judged)


def under(work: str, peak: int, gib: int) -> Row:
    result = f"{peak / GIB:.2f} GiB"
    return Row(work, "peak memory", result, f"under {gib} GiB", verdict(gib * GIB / peak))


def growth(
    work: str, large: Cost, small: Cost, target: float | None, of_memory: float | None = None
) -> Iterator[Row]:
    yield at_most(f"{work}: time", large.seconds, small.seconds, target)
    yield at_most(f"{work}: memory", large.peak / 1e6, small.peak / 1e6, of_memory or target, "MB")


def seconds(job: Callable[[], Any]) -> float:
    gc.collect()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def medians(*jobs: Callable[[], Any], repeats: int = 7) -> list[float]:
    """After a warm-up the jobs take turns, so that a slow spell of the machine falls on all."""
    rounds = [list(map(seconds, jobs)) for _ in range(repeats + 1)]
    return list(map(statistics.median, zip(*rounds[1:], strict=True)))


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def scratch() -> Path:
    """The folder that commands run in. It lasts, so that groups can share files and timings."""
    return Path(_scratch().name)


def cost_of(*command: object, cores: int = 1) -> Cost:
    """Run a whole command, with all its processes confined to so many cores on Linux."""

    def confine() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])

    start, busy, peak = time.perf_counter(), _busy_seconds(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(
            list(map(str, command)),
            cwd=scratch(),
            stdout=log,
            stderr=log,
            preexec_fn=confine if sys.platform == "linux" else None,
        )
        while process.poll() is None:
            with suppress(psutil.Error):  # one of them has just ended
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(log.read().decode())
    return Cost(time.perf_counter() - start, peak, _busy_seconds() - busy)


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.system


def cost_of_run(name: str, config: dict[str, Any]) -> Cost:
    """`insdif run` of this config on one core, into results/NAME."""
    (path := scratch() / f"{name}.yaml").write_text(json.dumps(config))
    return cost_of(*INSDIF, "run", path, "--jobs=1")
