"""Trials on this machine's cores.

Each worker has a pipe of its own, unlike in joblib's pool. So a worker that dies takes only its
own trial with it, and a trial can wait for memory without holding up smaller ones.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection, wait

import joblib

from insdif_cli.experiment.runner import Finished
from insdif_cli.experiment.store import Failure, Outcome
from insdif_cli.experiment.trial import Examples, Trial, run_trial, warm_up
from insdif_cli.learners.costs import available_memory

# A forked worker shares the data and the loaded libraries. Only on Linux is forking safe.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_MEMORY_SHARE = 0.8
_ATTEMPTS = 2
_PR_SET_PDEATHSIG = 1


def run_locally(trials: list[Trial], examples: dict[str, Examples], jobs: int | None) -> Finished:
    waiting, deaths = list(trials), Counter[str]()
    busy: dict[_Worker, Trial] = {}
    idle: list[_Worker] = []
    limit, memory = jobs or joblib.cpu_count(), _MEMORY_SHARE * available_memory()

    def start_what_fits() -> None:
        while len(busy) < limit:
            free = memory - sum(trial.cost.memory for trial in busy.values())
            # A trial that killed a worker may have run out of memory, so it gets the machine alone.
            if any(deaths[trial.key] for trial in busy.values()):
                return
            fitting = (
                at for at, trial in enumerate(waiting)
                if not busy or (trial.cost.memory <= free and not deaths[trial.key])
            )  # fmt: skip
            if (index := next(fitting, None)) is None:
                return
            worker = idle.pop() if idle else _Worker(examples)
            busy[worker] = waiting.pop(index)
            worker.send(busy[worker])

    if _START_METHOD == "fork":
        for trial in trials:
            warm_up(trial.method.use)  # once for all workers
    try:
        start_what_fits()
        while busy:
            worker = _first_ready(list(busy))
            outcome, trial = worker.receive(), busy.pop(worker)
            if outcome is not None:
                idle.append(worker)
            else:
                cause = worker.stop()
                deaths[trial.key] += 1
                if deaths[trial.key] < _ATTEMPTS:
                    waiting.append(trial)
                else:
                    outcome = Failure(f"Its process died twice ({cause}): a crash, or no memory.")
            start_what_fits()
            if outcome is not None:
                yield trial, outcome
    finally:
        for worker in [*busy, *idle]:
            worker.stop()


class _Worker:
    def __init__(self, examples: dict[str, Examples]) -> None:
        context = multiprocessing.get_context(_START_METHOD)
        self.pipe, theirs = context.Pipe()
        arguments = theirs, examples, os.getpid()
        self.process = context.Process(target=_serve, args=arguments)  # type: ignore[attr-defined]
        self.process.start()
        theirs.close()

    def send(self, trial: Trial) -> None:
        with suppress(OSError):  # it has died, which `receive` reports
            self.pipe.send(trial)

    def receive(self) -> Outcome | Failure | None:
        """None if the process died."""
        try:
            return self.pipe.recv() if self.pipe.poll() else None
        except (EOFError, OSError):
            return None

    def stop(self) -> str:
        """End the process, and say how it ended."""
        self.process.kill()
        self.process.join()
        self.pipe.close()
        code = self.process.exitcode
        return f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"


def _first_ready(workers: list[_Worker]) -> _Worker:
    while True:
        ready = wait([worker.pipe for worker in workers], timeout=1)
        for worker in workers:
            # A child of a dead worker may keep its pipe open, so look at the process too.
            if worker.pipe in ready or not worker.process.is_alive():
                return worker


def _serve(pipe: Connection, examples: dict[str, Examples], parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    _die_with(parent)
    os.dup2(2, 1)  # compiled code's prints must not land in the table either
    os.environ.update(OMP_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1")
    with suppress(EOFError, BrokenPipeError):
        while True:
            trial = pipe.recv()
            pipe.send(run_trial(trial, examples[trial.dataset]))


def _die_with(parent: int) -> None:
    """End this process when its parent does, even by `kill -9` in the middle of a trial."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
        return

    def watch() -> None:
        if process := multiprocessing.parent_process():
            process.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
