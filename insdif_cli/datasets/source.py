"""A file as people save it: compressed or not, in any common encoding."""

import bz2
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from insdif_cli.datasets import limits
from insdif_cli.errors import InputError

COMPRESSIONS = {".gz": gzip, ".bz2": bz2}
# With no list, one accent among numbers would be taken for Thai.
_CODE_PAGES = ["cp1252", "cp1251", "gb18030", "cp932", "cp949", "big5hkscs"]
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", *_CODE_PAGES]
_ENCODINGS += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


class File:
    """The unpacked `content` of a file, and on demand its text."""

    separator: str | None = None  # of its cells, where that is known
    frame: Any = None  # the rows of a piece that is parsed already
    gap = (0, 0)  # in a piece of a file: after which of its lines some are left out, and how many

    def __init__(self, path: Path, encoding: str | None = None, content: bytes = b"") -> None:
        self.path = path
        self.encoding = encoding
        self.notes = list[str]()
        if not path.is_file():
            problem = "is a folder" if path.is_dir() else "is not a plain file"
            if path.is_dir() and any(path.rglob("*.parquet")):
                problem += (
                    " of Parquet parts. Join them into one file: "
                    'pandas.read_parquet(FOLDER).to_parquet("all.parquet")'
                )
            raise InputError(f"{path} {problem if path.exists() else 'does not exist'}.")
        try:
            self.content = content or b"".join(self._chunks())
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or f"it is truncated or damaged ({error})"
            raise InputError(f"Cannot read {path}: {reason}.") from error
        if not self.content:
            raise InputError(f"{path} is empty.")

    @cached_property
    def text(self) -> str:
        """Every kind of line end becomes a newline."""
        import chardet

        content = self.content
        guess = partial(chardet.detect, max_bytes=len(content), include_encodings=_ENCODINGS)
        encoding = self.encoding or guess(content)["encoding"] or "utf-8"
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            before = content[: getattr(error, "start", 0)].decode(encoding, "replace")
            problem = f"it is truncated, or is not {encoding} text ({error})."
            line = 1 + _with_newlines(before).count("\n")
            line += self.gap[1] * (line > self.gap[0])
            raise self.error(
                line, f"{problem} Save it as UTF-8, or give its `encoding`."
            ) from error
        if not (self.encoding or content.isascii() or encoding.lower().startswith("utf")):
            problem = f"{self.path.name} is not UTF-8, so it was read as {encoding}"
            self.notes.append(f"{problem} (if its names look wrong, give its `encoding`)")
        text = _with_newlines(text)
        if "\0" in text:
            line = 1 + text.count("\n", 0, text.index("\0"))
            raise self.error(line, "a NUL byte. The file is damaged, or is not text.")
        return text

    def with_text(self, text: str, separator: str) -> "File":
        other = copy(self)
        other.text = _with_newlines(text)
        other.separator = separator
        return other

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line with its number, from 1, and without its end."""
        text = self.text
        start = 0
        number = 1
        while start < len(text):
            end = text.find("\n", start)
            if end == -1:
                end = len(text)
            if end - start > limits.MAX_LINE:
                raise self.error(number, f"longer than the limit of {limits.MAX_LINE:,} bytes.")
            yield number + self.gap[1] * (number > self.gap[0]), text[start:end]
            start = end + 1
            number += 1

    def document(self) -> str:
        """Return the text of a file that should be small."""
        limits.check_count(self.path, len(self.content), limits.MAX_DOCUMENT, "bytes")
        return self.text

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}")

    def _chunks(self) -> Iterator[bytes]:
        with self.path.open("rb") as raw:
            magic = raw.peek(10)[:10]
            if magic.startswith(b"\x1f\x8b"):
                stream: Any = gzip.open(raw)  # noqa: SIM115
            elif magic.startswith(b"BZh") and magic[4:] in (b"1AY&SY", b"\x17rE8P\x90"):
                stream = bz2.open(raw)  # noqa: SIM115
            else:
                yield raw.read()
                return
            while chunk := stream.read(limits.MIB):
                limits.check_compression_ratio(self.path, raw.tell(), stream.tell())
                yield chunk


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def checked_archive(file: File) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(file.content))
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_compression_ratio(file.path, file.path.stat().st_size, unpacked)
    return archive


@contextmanager
def damage_reported(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"{path} would take more memory than there is ({error}).") from error
    except Exception as error:  # each library raises a dozen types for a damaged file
        problem = f"{path} is truncated, damaged, or not {kind}"
        raise InputError(f"{problem} ({type(error).__name__}: {error}).") from error
