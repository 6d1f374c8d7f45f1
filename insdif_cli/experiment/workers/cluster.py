"""Trials on a dask.distributed cluster, whose workers share no disk with this machine."""

import logging
import pickle
import threading
import time
import warnings
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from insdif_cli.datasets.dataset import Examples
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.experiment.methods import versions
from insdif_cli.experiment.outcome import Failure
from insdif_cli.experiment.workers.pool import Executor, Finished, Job, run_locally

_CONNECT_SECONDS = 3
_WAIT_FOR_WORKERS_SECONDS = 120
_one_at_a_time = threading.Lock()  # a Dask worker's memory is meant for one trial
_log = logging.getLogger(__name__)


@contextmanager
def connect(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError as error:
        raise InputError(
            "--scheduler needs dask.distributed, the extra `cluster`. "
            'In the checkout, run: pip install ".[cluster]"'
        ) from error
    for handler in logging.getLogger("distributed").handlers:
        handler.setLevel(logging.CRITICAL)  # failures are reported below, without tracebacks
    try:
        get_address_host_port(address)  # Client hangs on a malformed address
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a scheduler at {address}. Start one with `dask scheduler`, and pass the "
            f"address that it prints. ({error})"
        ) from error
    with client:
        if any(threads > 1 for threads in client.nthreads().values()):
            _log.warning(
                "Each worker runs one trial at a time. Start them with --nthreads 1 --nworkers N."
            )
        yield partial(_run_on, client)


def _run_on(client: Any, jobs: list[Job], examples: dict[str, Examples]) -> Finished:
    """Dask blames all that a dying worker held, so each of those is tried again, alone."""
    suspects = yield from _submit(client, jobs, examples)
    for job in suspects:
        if (yield from _submit(client, [job], examples)):
            yield job, Failure("Several Dask workers died as they ran this trial, and it alone.")


def _submit(
    client: Any, jobs: list[Job], examples: dict[str, Examples]
) -> Generator[tuple[Job, Any], None, list[Job]]:
    """Returns the jobs that were lost with their workers."""
    from distributed import KilledWorker, as_completed

    # A task, not scattered data: the scheduler can then restore it if every holder dies.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = {
            name: client.submit(pickle.loads, pickle.dumps(each), pure=False)
            for name, each in examples.items()
            if any(job.dataset == name for job in jobs)
        }
    code = versions.of_insdif(), versions.of_libraries()
    futures = {}
    lost = []
    for rank, job in enumerate(jobs):
        # As bytes, so that dask does not look inside it for tasks.
        arguments = pickle.dumps(job), shared[job.dataset or ""], code
        futures[client.submit(_run, *arguments, pure=False, priority=-rank)] = job
    completed = as_completed(futures, loop=client.loop)
    try:
        while futures:
            _wait(client, completed)
            future = next(completed)
            try:
                outcome = future.result()
            except KilledWorker:
                lost.append(futures.pop(future))
                continue
            except Exception as error:
                raise _lost(error) from error
            yield futures.pop(future), outcome
            future.release()
    finally:
        for future in [*futures, *shared.values()]:
            future.release()
    return lost


def _wait(client: Any, completed: Any) -> None:
    """Wait until a result is ready, or the cluster has had no worker for too long."""
    checked = staffed = time.monotonic()
    has_said = False
    while not completed.has_ready():
        time.sleep(0.01)
        if time.monotonic() - checked < 2:
            continue
        checked = time.monotonic()
        try:
            staffed = checked if client.nthreads() else staffed
        except Exception as error:
            raise _lost(error) from error
        if checked - staffed > _WAIT_FOR_WORKERS_SECONDS:
            raise _lost(TimeoutError(f"no worker for {_WAIT_FOR_WORKERS_SECONDS} seconds"))
        if checked > staffed and not has_said:
            _log.warning(
                "The cluster has no worker. Waiting for one: `dask worker ADDRESS --nthreads 1`."
            )
            has_said = True


def _lost(error: Exception) -> InsdifError:
    return InsdifError(
        f"The cluster failed ({type(error).__name__}: {error}). Finished trials are kept, "
        "and the same command resumes."
    )


def _run(packed: bytes, examples: Examples, code: tuple[str, dict[str, str]]) -> Any:
    """The trial gets a process of its own, so that its crash or its state cannot reach others."""
    job = pickle.loads(packed)
    if code != (versions.of_insdif(), versions.of_libraries()):
        problem = f"another insdif, or other libraries ({versions.of_libraries()}, not {code[1]})"
    elif other := [
        name for name, known in job.modules.items() if versions.of_module(name) != known
    ]:
        problem = f"no {other[0]}, or another version of it"
    else:
        with _one_at_a_time:
            ((_, outcome),) = run_locally([job], {job.dataset: examples}, 1)
        return outcome
    return Failure(f"A worker has {problem}. Install the same there, and restart the worker.")
