"""Jobs on this machine's cores.

Each worker has a pipe of its own, unlike in joblib's pool. So a worker that dies takes only its
own job with it, and a job can wait for memory without holding up smaller ones.
"""

import pickle
import tempfile
from collections.abc import Callable, Generator, Mapping
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple

import joblib

from insdif_cli.experiment.outcome import Examples, Failure
from insdif_cli.experiment.workers.process import Worker
from insdif_cli.files import PARTIAL_SUFFIX
from insdif_cli.learners._core.costs import Cost, available_memory

_MEMORY_SHARE = 0.8


class Job(NamedTuple):
    key: str
    call: bytes  # a pickled function of a scratch folder and of the file that holds its data
    dataset: str | None = None
    is_foreign: bool = True  # then it gets a new process, which nothing else uses after it
    cost: Cost = Cost(0, 0)
    modules: Mapping[str, str] = {}  # the version of each that it imports by name


Finished = Generator[tuple[Job, Any], None, None]
Executor = Callable[[list[Job], dict[str, Examples]], Finished]


def run_locally(
    jobs: list[Job], examples: dict[str, Examples], limit: int | None, folder: Path | None = None
) -> Finished:
    """Each job's result or `Failure`, as it ends. Scratch files go in `folder`."""
    waiting, has_died, idle = list(jobs), set[str](), list[Worker]()
    busy: dict[Worker, Job] = {}
    limit, memory = limit or joblib.cpu_count(), _MEMORY_SHARE * available_memory()
    scratch = tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", folder and folder.absolute(), True)
    files = {name: Path(scratch.name, str(number)) for number, name in enumerate(examples)}

    def start_what_fits() -> None:
        # A job that killed a worker may have run out of memory, so it gets the machine alone.
        while len(busy) < limit and not any(job.key in has_died for job in busy.values()):
            free = memory - sum(job.cost.memory for job in busy.values())
            fitting = (
                at for at, job in enumerate(waiting)
                if not busy or (job.cost.memory <= free and job.key not in has_died)
            )  # fmt: skip
            if (index := next(fitting, None)) is None:
                return
            job = waiting.pop(index)
            if (data := files.get(job.dataset or "")) and not data.exists():
                joblib.dump(examples[job.dataset or ""], data)
            worker = idle.pop() if idle and not job.is_foreign else Worker()
            busy[worker] = job
            worker.send(pickle.dumps(partial(_call, job.call, Path(scratch.name), data)))

    try:
        start_what_fits()
        while busy:
            worker = _first_ready(list(busy))
            result, job = worker.receive(), busy.pop(worker)
            if result is not None and not job.is_foreign:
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
        for worker in [*busy, *idle]:
            worker.stop()
        scratch.cleanup()


def _call(call: bytes, *arguments: Any) -> Any:
    return pickle.loads(call)(*arguments)


def _first_ready(workers: list[Worker]) -> Worker:
    # A child of a dead worker may keep its pipe open, so wait on the process too.
    ends = {end: worker for worker in workers for end in (worker.pipe, worker.process.sentinel)}
    return ends[wait(list(ends))[0]]
