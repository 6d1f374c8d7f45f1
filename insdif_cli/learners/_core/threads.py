"""The cores that one fit may use.

Most work is shared in pieces among Python's threads, with BLAS on one thread in each. A single
large call, such as a factorisation, uses BLAS's own threads instead.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
_count = ContextVar("threads", default=1)  # a pool's own threads see the default
_cores = cache(cpu_count)


def count() -> int:
    return _count.get()


@contextmanager
def using(threads: int) -> Iterator[None]:
    token = _count.set(threads)
    try:
        with _limited_to(1):
            yield
    finally:
        _count.reset(token)


def in_blas() -> AbstractContextManager[object]:
    # In a forked process, OpenBLAS 0.3.28 crashes if it gets more threads than there are cores.
    return _limited_to(min(count(), _cores())) if count() > 1 else nullcontext()


def _limited_to(threads: int) -> Any:
    return _controller(len(sys.modules)).limit(limits=threads)


@lru_cache(maxsize=1)
def _controller(n_modules: int) -> ThreadpoolController:
    """Finding the loaded libraries is slow, so it is done again only after an import."""
    return ThreadpoolController()


def mapped(function: Callable[[Any], Result], pieces: Iterable[Any]) -> Iterator[Result]:
    """Do as `map` does. Only a few pieces are under way at once, which bounds memory."""
    if count() == 1:
        yield from map(function, pieces)
        return
    pool = ThreadPoolExecutor(count())
    pending = deque[Future[Result]]()
    try:
        for piece in pieces:
            pending.append(pool.submit(function, piece))
            if len(pending) > 2 * count():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def for_each(function: Callable[[Any], object], pieces: Iterable[Any]) -> None:
    deque(mapped(function, pieces), maxlen=0)
