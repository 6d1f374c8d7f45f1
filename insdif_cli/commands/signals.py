"""Ending at once on Ctrl-C, and tidily on `kill`."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import NoReturn, TypeVar

Result = TypeVar("Result")
INTERRUPTED = 130
_THREAD = "insdif-work"


def interruptible(work: Callable[[], Result]) -> Result:
    """Do the work in another thread, since Python sees no signal while compiled code runs."""
    future = Future[Result]()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name=_THREAD, daemon=True).start()
    while not future.done():
        wait([future], timeout=0.2)  # on Windows, only a timed wait lets Ctrl-C through
    return future.result()


def exit_interrupted() -> NoReturn:
    if any(thread.name == _THREAD for thread in threading.enumerate()):
        sys.stderr.flush()
        os._exit(INTERRUPTED)  # a normal exit would wait for that work's own threads
    sys.exit(INTERRUPTED)


@contextmanager
def cleaning_up_when_killed() -> Iterator[None]:
    """Turn `kill`, or a closed terminal, into an exit that removes a partial file."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [each for each in numbers if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
