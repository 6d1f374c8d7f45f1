"""Trials on a dask.distributed cluster, whose workers share no disk with this machine."""

import logging
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from insdif_cli.errors import InputError, InsdifError
from insdif_cli.experiment.methods import code_hash, library_versions, module_version
from insdif_cli.experiment.runner import Executor, Finished
from insdif_cli.experiment.store import Failure, Outcome
from insdif_cli.experiment.trial import Examples, Trial, run_trial

_CONNECT_SECONDS = 3
_WAIT_FOR_WORKERS_SECONDS = 120
# A trial seeds global generators and catches warnings, so one process runs one at a time.
_one_at_a_time = threading.Lock()


@contextmanager
def connect(address: str, note: Callable[[str], None]) -> Iterator[Executor]:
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
            note("Each worker runs one trial at a time. Start them with --nthreads 1 --nworkers N.")
        yield partial(_run_on, client, note)


def _run_on(
    client: Any, note: Callable[[str], None], trials: list[Trial], examples: dict[str, Examples]
) -> Finished:
    from distributed import KilledWorker, as_completed

    # A task, not scattered data: the scheduler can then restore it if every holder dies.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = {
            name: client.submit(pickle.loads, pickle.dumps(each), pure=False)
            for name, each in examples.items()
        }
    code = code_hash(), library_versions()
    futures = {}
    for rank, trial in enumerate(trials):
        # As bytes, so that dask does not look inside it for tasks.
        arguments = pickle.dumps(trial), shared[trial.dataset], code
        futures[client.submit(_run, *arguments, pure=False, priority=-rank)] = trial
    completed = as_completed(futures, loop=client.loop)
    try:
        while futures:
            _wait(client, completed, note)
            future = next(completed)
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = Failure("It was running on several workers as they died.")
            except Exception as error:
                raise _lost(error) from error
            yield futures.pop(future), outcome
            future.release()
    finally:
        for future in [*futures, *shared.values()]:
            future.release()


def _wait(client: Any, completed: Any, note: Callable[[str], None]) -> None:
    """Until a result is ready, or the cluster has had no worker for too long."""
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
            note("The cluster has no worker. Waiting for one: `dask worker ADDRESS --nthreads 1`.")
            has_said = True


def _lost(error: Exception) -> InsdifError:
    return InsdifError(
        f"The cluster failed ({type(error).__name__}: {error}). Finished trials are kept, "
        "and the same command resumes."
    )


def _run(packed: bytes, examples: Examples, code: tuple[str, dict[str, str]]) -> Outcome | Failure:
    trial = pickle.loads(packed)
    method, module = trial.method, trial.method.use.rpartition(":")[0]
    if code != (code_hash(), library_versions()):
        problem = f"another insdif, or other libraries ({library_versions()}, not {code[1]})"
    elif module and not method.file and _version_as_first_loaded(module) != method.version:
        problem = f"no {module}, or another version of it"
    else:
        with _one_at_a_time:
            return run_trial(trial, examples)
    return Failure(f"A worker has {problem}. Install the same there, and restart the worker.")


_version_as_first_loaded = cache(module_version)
