"""Keeping what is made from a file as private as that file."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_withheld = ContextVar("withheld", default=0)


def withheld_by(paths: Iterable[Path]) -> int:
    """Return the permission bits that a file made from these must not have."""
    if sys.platform == "win32":  # where a file takes the permissions of its folder
        return 0
    bits = 0
    for path in paths:
        if not path.is_file():
            continue
        facts = path.stat()
        if facts.st_mode & stat.S_IROTH:
            continue
        bits |= stat.S_IRWXO
        # A new file belongs to our own group, which may be another.
        if not facts.st_mode & stat.S_IRGRP or facts.st_gid != os.getegid():
            bits |= stat.S_IRWXG
    return bits


@contextmanager
def withholding(bits: int) -> Iterator[None]:
    """No file that insdif writes meanwhile gets these permission bits."""
    token = _withheld.set(_withheld.get() | bits)
    try:
        yield
    finally:
        _withheld.reset(token)


def withheld() -> int:
    return _withheld.get()
