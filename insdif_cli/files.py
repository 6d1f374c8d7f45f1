"""Files that ship with the package, and safe ways to write others."""

import hashlib
import os
import re
import shlex
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from insdif_cli.errors import InputError, InsdifError, listing
from insdif_cli.partial_files import remove_abandoned, replacing

PACKAGE = Path(__file__).parent
_OTHER_FORMATS = """
    pdf svg png jpg jpeg gif webp tif tiff eps ps xlsx xlsm xls ods docx doc odt rtf pptx parquet
    feather arrow h5 hdf5 mat npy npz pkl pickle rds rdata sqlite db gz bz2 xz zst zip tar tsv
    jsonl ndjson yaml yml xml arff svm ipynb json html htm tex md
"""
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def bundled(relative: str) -> Path:
    """Return a path under configs/, data/ or results/: in a wheel, or else in the checkout."""
    in_wheel = PACKAGE / "bundled"
    return (in_wheel if in_wheel.is_dir() else PACKAGE.parent) / relative


def cache_folder() -> Path:
    import pooch  # slow to import, and rarely needed

    return Path(pooch.os_cache("insdif"))


def user_path(written: str | os.PathLike[str]) -> Path:
    """Expand `~`. `Path.expanduser` would raise for a name such as `~draft.csv`."""
    return Path(os.path.expanduser(written))  # noqa: PTH111


def sha256_of(path: Path) -> str:
    """Hash a file, once while it stands unchanged. A clock may not show an edit of a fresh one."""
    facts = path.stat()
    is_settled = time.time() - facts.st_ctime > 2
    stamp = facts.st_dev, facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
    return _sha256(path, stamp if is_settled else object())


@lru_cache
def _sha256(path: Path, _: object) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def check_writable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    check_closed(path)


def check_closed(path: Path) -> None:
    """Windows cannot replace a file that another program has open, and nor can it rename one."""
    if sys.platform == "win32" and path.is_file():
        try:
            path.rename(path)
        except PermissionError as error:
            raise InputError(
                f"Cannot write {path}: it is read-only, or open in another program, such as Excel. "
                "Close it there, and run this command again."
            ) from error


def check_output(
    output: Path | None,
    inputs: Iterable[str | os.PathLike[str] | None],
    suffixes: Collection[str] = (),
) -> None:
    """Check, before any work, that the file can be written and is none of the `inputs`.

    With `suffixes`, it must also not be named for another format than those.
    """
    if output is None:
        return
    suffix = output.suffix.lower()
    if suffixes and suffix not in suffixes and suffix[1:] in _OTHER_FORMATS.split():
        raise InputError(f"This command cannot write {suffix}. It writes {listing(suffixes)}.")
    check_writable(output)
    if any(_is_same_file(output, user_path(each)) for each in inputs if each):
        raise InputError(f"{output} is an input of this command. Choose another --output.")
    remove_abandoned(output.resolve().parent)


def _is_same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)  # also where the file system ignores case
    return first.resolve() == second.resolve()


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all, with the permissions of any it replaces."""
    check_writable(path)
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, must not be replaced by a file.
            with path.open("wb") as stream:
                yield stream
        else:
            with replacing(path.resolve()) as stream:
                yield stream
    except OSError as error:
        raise InsdifError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_text(path: Path, text: str) -> None:
    with atomic_writer(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def for_the_shell(word: object) -> str:
    """Quote a word of a command that we suggest. cmd.exe takes no single quotes."""
    text = str(word)
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w./:\\-]+", text):
        return text
    # Before a quote, a backslash would escape it.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", text).replace('"', '""') + '"'


def encodable(text: str) -> str:
    r"""Write half of an emoji, which JSON can hold and UTF-8 cannot, as its code: `\ud83d`."""
    return text.encode(errors="backslashreplace").decode()


@contextmanager
def any_strings() -> Iterator[None]:
    """Let pandas hold half of an emoji, which its usual storage in Arrow refuses."""
    import pandas as pd

    with pd.option_context("mode.string_storage", "python"):
        yield


def escape_formula(text: str) -> str:
    """Keep a spreadsheet from running a CSV cell such as `=1+1`."""
    return "'" + text if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _as_cell(cell: Any) -> Any:
    is_text = isinstance(cell, str) and not re.fullmatch(r"[-+]\d+(?:\.\d+)?", cell)
    return escape_formula(cell) if is_text else cell


@any_strings()
def as_csv(frame: Any, header: bool = True) -> str:
    """Return a data frame at full precision, with no cell that a spreadsheet would run."""
    texts = frame.select_dtypes(exclude=["number", "bool"]).astype(object)
    safe = texts.map(_as_cell)
    return frame.assign(**safe).to_csv(index=False, header=header, lineterminator="\n")
