"""Opening files as people save them: compressed or not, in any common encoding."""

import bz2
import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from insdif_cli.datasets import limits
from insdif_cli.errors import InputError

COMPRESSIONS = {".gz": gzip, ".bz2": bz2}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WINDOWS = "cp1252"


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    with _open(path) as (_, stream):
        yield stream


def check_unpacks(path: Path) -> None:
    """Refuse a compressed file that is damaged or swells past the limit."""
    for _ in _chunks(path):
        pass


class TextFile:
    """A text file whose compression and encoding have been checked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.encoding = _encoding(path)
        is_guess = self.encoding == _WINDOWS
        self.notes = [f"{path.name} is not UTF-8, so it was read as Windows-1252"] * is_guess

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, from 1. Every kind of line end becomes a newline."""
        errors = "replace" if self.encoding == _WINDOWS else "strict"
        with open_unpacked(self.path) as stream:
            reader, number = io.TextIOWrapper(stream, self.encoding, errors), 0
            try:
                while line := reader.readline(limits.MAX_LINE):
                    number += 1
                    if len(line) == limits.MAX_LINE:
                        raise self.error(number, f"longer than the limit of {len(line):,} bytes.")
                    if "\0" in line:
                        raise self.error(number, "a NUL byte. The file is damaged, or is not text.")
                    yield number, line
            except UnicodeError as error:
                raise InputError(f"{self.path} is cut or is not valid {self.encoding}.") from error

    def document(self) -> str:
        """The whole of a small file."""
        text = io.StringIO()
        for _, line in self.lines():
            text.write(line)
            limits.check_count(self.path, text.tell(), limits.MAX_DOCUMENT, "characters or more")
        return text.getvalue()

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}")


@contextmanager
def _open(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file itself, and its unpacked content."""
    try:
        if not path.is_file():
            problem = "is a folder" if path.is_dir() else "is not a plain file"
            raise InputError(f"{path} {problem if path.exists() else 'does not exist'}.")
        with path.open("rb") as raw:
            magic = raw.read(10)
            raw.seek(0)
            if magic.startswith(b"\x1f\x8b"):
                yield raw, cast(IO[bytes], gzip.GzipFile(fileobj=raw))
            elif magic.startswith(b"BZh") and magic[4:] in (b"1AY&SY", b"\x17rE8P\x90"):
                yield raw, bz2.BZ2File(raw)
            else:
                yield raw, raw
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or f"it is cut or damaged ({error})"
        raise InputError(f"Cannot read {path}: {reason}.") from error


def _chunks(path: Path) -> Iterator[bytes]:
    with _open(path) as (raw, stream):
        while chunk := stream.read(limits.MIB):
            limits.check_swelling(path, raw.tell(), stream.tell())
            yield chunk


def _encoding(path: Path) -> str:
    decoder, encoding = codecs.getincrementaldecoder("utf-8")(), ""
    for chunk in _chunks(path):
        encoding = encoding or _wide_encoding(chunk[:200]) or "utf-8-sig"
        if encoding == "utf-8-sig":
            try:
                decoder.decode(chunk)
            except UnicodeDecodeError:
                encoding = _WINDOWS
    if not encoding:
        raise InputError(f"{path} is empty.")
    return encoding


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 > 4 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
