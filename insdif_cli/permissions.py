"""Keeping what is made from a file as private as that file."""

import errno
import os
import stat
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_umask = ContextVar("umask", default=0)
_READ = 4
_OTHERS = 0x20  # the kind of an access control list's last entry


def umask_for(paths: Iterable[Path]) -> int:
    """Return the permission bits that a file made from these must not have."""
    if sys.platform == "win32":  # where a file takes the permissions of its folder
        return 0
    bits = 0
    for path in paths:
        if not path.is_file():
            continue
        facts = path.stat()
        entries = _acl_of(path, "access")
        if not all(rights & _READ for kind, rights in entries if kind != _OTHERS):
            bits |= stat.S_IRWXG | stat.S_IRWXO  # whoever it shuts out may be in either
        elif not facts.st_mode & stat.S_IROTH:
            bits |= stat.S_IRWXO
            # A new file usually belongs to our own group, which may be another.
            if not facts.st_mode & stat.S_IRGRP or facts.st_gid != os.getegid():
                bits |= stat.S_IRWXG
    return bits


@contextmanager
def with_umask(bits: int) -> Iterator[None]:
    """No file that insdif writes meanwhile gets these permission bits."""
    token = _umask.set(_umask.get() | bits)
    try:
        yield
    finally:
        _umask.reset(token)


def umask_at(path: Path) -> int:
    """Return the bits that a file written to this path must not have.

    An input's group bits allow only our own group. They would let in others where the file gets
    another group, or an access control list.
    """
    bits = _umask.get()
    if sys.platform == "win32" or not bits:
        return bits
    source = path if path.exists() else path.parent
    facts = source.stat()
    gives_its_group = source == path or facts.st_mode & stat.S_ISGID or sys.platform != "linux"
    has_list = _acl_of(path.parent, "default") or (source == path and _acl_of(path, "access"))
    is_shared = has_list or (gives_its_group and facts.st_gid != os.getegid())
    return bits | stat.S_IRWXG if is_shared else bits


def _acl_of(path: Path, kind: str) -> list[tuple[int, int]]:
    """Return the kind and the rights of each entry of a POSIX access control list."""
    if sys.platform != "linux":
        return []
    try:
        packed = os.getxattr(path, f"system.posix_acl_{kind}")
    except OSError as error:
        if error.errno in (errno.ENODATA, errno.ENOTSUP):
            return []
        raise
    return [entry[:2] for entry in struct.iter_unpack("<HHI", packed[4:])]
