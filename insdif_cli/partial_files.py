"""The hidden file that an output is written to, before it takes the output's name.

Its writer holds a lock on it, which the system frees however the process ends. A partial file with
no lock was therefore left by a command that was killed, and can be removed.
"""

import os
import re
import shutil
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from insdif_cli.permissions import umask_at

PARTIAL_SUFFIX = ".insdif-partial"
_NAME = re.compile(rf"\.[0-9a-f]{{32}}{re.escape(PARTIAL_SUFFIX)}")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    partial, stream = _create_beside(path)
    try:
        with stream:
            if path.exists():
                _copy_permissions(path, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            if sys.platform == "win32":  # which cannot rename an open file
                stream.close()
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_abandoned(folder: Path) -> None:
    for partial in folder.glob(f".*{PARTIAL_SUFFIX}"):
        if not (_NAME.fullmatch(partial.name) and partial.is_file()):
            continue
        with suppress(OSError):  # it is being written, or belongs to another user
            if sys.platform == "win32":  # which cannot delete an open file
                partial.unlink()
            else:
                with partial.open("r+b") as stream:
                    _lock(stream, wait=False)
                    partial.unlink()


def _create_beside(path: Path) -> tuple[Path, BinaryIO]:
    # One that replaces a file is private until it has that file's permissions.
    mode = 0o600 if path.exists() else 0o666 & ~umask_at(path)
    while True:
        partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
        stream = open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
        with suppress(OSError):  # a file system with no locks, where nothing is removed either
            _lock(stream, wait=True)
        if partial.exists():  # unless another command removed it just before the lock
            return partial, stream
        stream.close()


def _lock(stream: BinaryIO, wait: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(stream, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))


def _copy_permissions(source: Path, target: Path) -> None:
    if sys.platform != "win32":
        before = source.stat()
        for user, group in ((-1, before.st_gid), (before.st_uid, -1)):
            with suppress(PermissionError):  # only the superuser can give a file away
                os.chown(target, user, group)
    with suppress(PermissionError):  # a file system with no permissions, such as FAT
        if bits := umask_at(source) & source.stat().st_mode:
            target.chmod(stat.S_IMODE(source.stat().st_mode) & ~bits)
        else:
            shutil.copystat(source, target)  # with any access control list
    os.utime(target)
