"""Jobs on this machine's cores.

Each worker has a pipe of its own, unlike in joblib's pool. So a worker that dies takes only its
own job with it, and a job can wait for memory without holding up smaller ones.
"""

import math
import pickle
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Mapping
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple

import joblib

from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.outcome import Failure
from insdif_cli.experiment.workers.process import STARTED, Worker, starts_slowly
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import shared_memory
from insdif_cli.partial_files import PARTIAL_SUFFIX

_MEMORY_SHARE = 0.8
# Before Python 3.13, `wait` on Windows takes no more than 63 handles, and a worker has two.
_MOST_HANDLES = 60 if sys.platform == "win32" else sys.maxsize
_SECONDS_A_TURN = 0.01


class Job(NamedTuple):
    key: str
    call: bytes  # a pickled function of a scratch folder and of the file that holds its data
    dataset: str | None = None
    is_external: bool = True  # then it gets a new process, which nothing else uses after it
    effort: float = 0  # in no unit. The largest start first.
    memory: float = 0  # bytes
    modules: Mapping[str, str] = {}  # the version of each that it imports by name
    timeout: float | None = None
    warm_up: bytes | None = None  # a pickled function to call first, off the clock


Finished = Generator[tuple[Job, Any], None, None]
Executor = Callable[[list[Job], dict[str, Examples]], Finished]


def run_locally(
    jobs: list[Job], examples: dict[str, Examples], limit: int | None, folder: Path | None = None
) -> Finished:
    """Yield each job's result or `Failure`, as it ends. Scratch files go in `folder`."""
    waiting = list(jobs)
    has_died = set[str]()
    idle = list[Worker]()
    unused = list[Worker]()  # which start while others work
    busy: dict[Worker, Job] = {}
    limit = limit or joblib.cpu_count()
    memory = _MEMORY_SHARE * shared_memory()
    scratch = tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", folder and folder.absolute(), True)
    files = {name: Path(scratch.name, str(number)) for number, name in enumerate(examples)}

    def start_what_fits() -> None:
        # A job that killed a worker may have run out of memory, so it gets the machine alone.
        while len(busy) < limit and not any(job.key in has_died for job in busy.values()):
            free = memory - sum(job.memory for job in busy.values())
            fitting = (
                at for at, job in enumerate(waiting)
                if not busy or (job.memory <= free and job.key not in has_died)
            )  # fmt: skip
            if (index := next(fitting, None)) is None:
                return
            job = waiting.pop(index)
            if (data := files.get(job.dataset or "")) and not data.exists():
                joblib.dump(examples[job.dataset or ""], data)
            ready = idle if idle and not job.is_external else unused
            worker = ready.pop() if ready else Worker()
            busy[worker] = job
            # Cores that no job will need go to built-in learners.
            cores = 1 if job.is_external else max(1, limit // (len(busy) + len(waiting)))
            call = pickle.dumps(partial(_call, job.call, cores, Path(scratch.name), data))
            worker.send(call, job.warm_up, job.timeout)
            is_next_new = len(busy) == limit and waiting and waiting[0].is_external
            if is_next_new and starts_slowly() and not unused:
                unused.append(Worker(preloads=True))

    try:
        start_what_fits()
        while busy:
            worker, is_late = _first_ready(list(busy))
            if (result := None if is_late else worker.receive()) is STARTED:
                continue
            job = busy.pop(worker)
            if is_late:
                worker.stop()
                result = Failure(f"It was stopped at the timeout of {job.timeout:g} seconds.")
            elif result is not None and not job.is_external:
                idle.append(worker)
            else:
                cause = worker.stop(gently=True)
                if result is None and job.key in has_died:
                    result = Failure(f"Its process died twice ({cause}): a crash, or no memory.")
                elif result is None:
                    has_died.add(job.key)
                    waiting.append(job)
            start_what_fits()
            if result is not None:
                yield job, result
    finally:
        for worker in [*busy, *idle, *unused]:
            worker.stop()
        scratch.cleanup()


def _call(call: bytes, cores: int, *arguments: Any) -> Any:
    with threads.using(cores):
        return pickle.loads(call)(*arguments)


def _first_ready(workers: list[Worker]) -> tuple[Worker, bool]:
    """Return a worker that has replied or died, or else one whose time is up, and whether it is
    late.
    """
    # A child of a dead worker may keep its pipe open, so wait on the process too.
    ends = {end: worker for worker in workers for end in (worker.pipe, worker.process.sentinel)}
    soonest = min(workers, key=lambda worker: worker.deadline)
    if soonest.deadline <= time.monotonic() and not soonest.pipe.poll():
        return soonest, True
    ready = _wait_until(soonest.deadline, list(ends))
    return (ends[ready[0]], False) if ready else (soonest, True)


def _wait_until(deadline: float, handles: list[Any]) -> list[Any]:
    """Return those that are ready. If they are too many for one wait, groups take turns."""
    groups = [handles[at : at + _MOST_HANDLES] for at in range(0, len(handles), _MOST_HANDLES)]
    while True:
        left = max(deadline - time.monotonic(), 0)
        turn = left if len(groups) == 1 else min(left, _SECONDS_A_TURN)
        for group in groups:
            if ready := wait(group, None if math.isinf(turn) else turn):
                return ready
        if turn == left:
            return []
