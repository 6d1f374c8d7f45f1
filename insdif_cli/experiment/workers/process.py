"""A process that is safe for users' code, and that ends with all its children.

It is forked from a server that has only imported libraries. So it inherits no thread pool, GPU
context or state from the caller, and starts in milliseconds.
"""

import atexit
import gc
import io
import math
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

import psutil

from insdif_cli.errors import InputError, describe_exception
from insdif_cli.experiment.outcome import Failure

_START_METHOD = "forkserver" if os.name == "posix" else "spawn"
_PRELOADED = "insdif_cli.experiment.workers.preload"
_SECONDS_TO_LEAVE = 2
_LONGEST_TEMPORARY_FOLDER = 64  # bytes. macOS allows a socket 104, and its own name takes 32.
# threadpoolctl cannot limit Apple's Accelerate, which reads this variable as it loads.
_ONE_THREAD = {"VECLIB_MAXIMUM_THREADS": "1"}
# PyTorch then says whether there is a GPU without starting CUDA, which no fork survives.
_WITHOUT_CUDA = {"PYTORCH_NVML_BASED_CUDA_CHECK": "1"}
STARTED = True


def start_server(libraries: Iterable[str] = ()) -> None:
    """Return at once, so that the server loads its libraries while the caller works on.

    A server that starts now also imports `libraries`, which each worker would otherwise have to.
    """
    if _START_METHOD == "forkserver":
        from multiprocessing import forkserver, resource_tracker

        # On macOS PyTorch loads system frameworks, which are not safe across a fork.
        safe = (name for name in libraries if sys.platform == "linux" or "torch" not in name)
        forkserver.set_forkserver_preload([*safe, _PRELOADED])
        with _environment(_safe_paths() | _ONE_THREAD | _WITHOUT_CUDA), _short_temporary_folder():
            resource_tracker.ensure_running()
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # it inherits this
            forkserver.ensure_running()
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _safe_paths() -> dict[str, str]:
    """A new Python must find the caller's modules, and not a signal.py in the current folder."""
    return {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


def starts_slowly() -> bool:
    """Whether each worker is a new Python, which must import everything."""
    return _START_METHOD == "spawn"


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _short_temporary_folder() -> Iterator[None]:
    """The server's socket lies in the temporary folder, and a socket's path has a small limit."""
    usual = tempfile.gettempdir()
    if len(os.fsencode(usual)) > _LONGEST_TEMPORARY_FOLDER:
        short = [each for each in ("/tmp", "/var/tmp", "/dev/shm") if os.access(each, os.W_OK)]
        if not short:
            raise InputError(f"TMPDIR, {usual}, is too long to hold a socket. Set a shorter one.")
        tempfile.tempdir = short[0]
    try:
        yield
    finally:
        tempfile.tempdir = usual


class Worker:
    def __init__(self, preloads: bool = False) -> None:
        """With `preloads` it imports what a trial needs at once, and not with its first job."""
        start_server()
        context: Any = multiprocessing.get_context(_START_METHOD)
        self.pipe, theirs = context.Pipe()
        arguments = theirs, dict(os.environ) | _ONE_THREAD, preloads
        self.process = context.Process(target=_serve, args=arguments)
        with _environment(_safe_paths() | _ONE_THREAD), _as_parent():
            self.process.start()
        theirs.close()

    def send(self, call: bytes, warm_up: bytes | None, timeout: float | None) -> None:
        """Both are pickled functions of no arguments. The clock starts after the `warm_up`."""
        self._ticket = uuid.uuid4()
        self._timeout = timeout or math.inf
        self.deadline = math.inf
        with suppress(OSError):  # it has died, which `receive` reports
            self.pipe.send((self._ticket, call, warm_up))

    def receive(self) -> Any:
        """Return the result, or STARTED. None if the process died, or if what came is not its
        answer to the last call.
        """
        with suppress(EOFError, OSError, ValueError, TypeError, pickle.UnpicklingError):
            ticket, pid, result = self.pipe.recv() if self.pipe.poll() else (None, None, None)
            if (ticket, pid) == (self._ticket, self.process.pid):
                self.deadline = time.monotonic() + self._timeout
                return result
        return None

    def stop(self, gently: bool = False) -> str:
        """End the process and all that it started, and say how it ended."""
        family = []
        with suppress(psutil.Error):
            family = psutil.Process(self.process.pid).children(recursive=True)
        self.pipe.close()
        self.process.join(_SECONDS_TO_LEAVE if gently else 0)
        self.process.kill()
        with suppress(OSError, AttributeError):  # its group holds children that it left behind
            os.killpg(self.process.pid, signal.SIGKILL)
        for child in family:
            with suppress(psutil.Error):
                child.kill()
        self.process.join()
        code = self.process.exitcode
        return f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"


@contextmanager
def _as_parent() -> Iterator[None]:
    """A child would run the caller's script again, and a Dask worker may have no child at all."""
    process = multiprocessing.current_process()
    main = sys.modules["__main__"]
    was_daemon = process.daemon
    process.daemon = False
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        process.daemon = was_daemon
        sys.modules["__main__"] = main


def _serve(pipe: Connection, environment: dict[str, str], preloads: bool) -> None:
    _die_with_caller()
    os.dup2(2, 1)  # what a method prints must not land in the table
    sys.stdout = sys.stderr
    os.environ.clear()
    os.environ.update(environment, OMP_NUM_THREADS="1")
    multiprocessing.set_start_method(None, force=True)  # a method gets Python's usual one
    pid = os.getpid()
    if preloads:
        import_module(_PRELOADED)
    with suppress(EOFError, OSError):
        while True:
            ticket, call, warm_up = pipe.recv()
            if warm_up:
                _result_of(warm_up)  # what fails here fails again below, and is reported
            pipe.send((ticket, pid, STARTED))
            result = _result_of(call)
            if os.getpid() != pid:  # a method forked, and let the child return
                os._exit(0)
            pipe.send((ticket, pid, result))
    _tidy_up()


def _tidy_up() -> None:
    """End a method's pools and flush its files, which multiprocessing would skip.

    Python's own shutdown also takes every library apart, which costs more than a quick trial.
    """
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if issubclass(type(each), io.IOBase):
            with suppress(OSError, ValueError):  # it is closed already
                each.flush()


def _result_of(call: bytes) -> Any:
    try:
        return pickle.loads(call)()
    except BaseException as error:
        return Failure(describe_exception(error), error.key if type(error) is InputError else None)


def _die_with_caller() -> None:
    """End this process and its children when the caller ends, even by `kill -9`."""
    caller = multiprocessing.parent_process()
    assert caller
    if os.name == "posix":
        os.setsid()
    if sys.platform == "linux":
        import fcntl

        # The kernel then kills the group as the pipe closes, whatever compiled code is running.
        fcntl.fcntl(caller.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(caller.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(caller.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    else:
        threading.Thread(target=lambda: (caller.join(), os._exit(1)), daemon=True).start()
