"""A large file as several small ones of the same format, to bound memory."""

import csv
from collections.abc import Iterator
from copy import copy
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from insdif_cli.datasets import limits
from insdif_cli.datasets.formats import parquet
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.formats.detect import detect
from insdif_cli.datasets.formats.json_rows import is_json_array
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File, damage_reported
from insdif_cli.errors import InputError

PIECE_BYTES = 4 * limits.MIB
_BY_LINE = ("JSON Lines", "fastText")


def pieces_of(path: Path, options: Request) -> Iterator[File]:
    """Yield pieces of Parquet, and of uncompressed JSON Lines, fastText or CSV with a header.

    Other files come whole.
    """
    encoding = options.encoding
    if not path.is_file() or path.stat().st_size < 2 * PIECE_BYTES:
        yield File(path, encoding)
        return
    with path.open("rb") as stream:
        head = b"".join(stream.readlines(PIECE_BYTES))
        stream.seek(0)
        sample = File(path, encoding, head)
        if head.startswith(b"PAR1"):
            yield from _batches(sample)
        elif b"\0" in head or b"\n" not in head:  # packed, or its lines do not end in that byte
            yield File(path, encoding)
        elif (title := detect(sample, options).title) in _BY_LINE and not is_json_array(sample):
            yield from _blocks(sample, stream, iter(stream), header_lines=0)
        elif title == "CSV" and (sheet := _first_rows(sample, options)) and sheet.is_named:
            sample.separator = sheet.separator
            rows = _rows(stream, sheet.separator)
            yield from _blocks(sample, stream, rows, sheet.header_lines)
        else:
            yield File(path, encoding)


def _first_rows(sample: File, options: Request) -> Sheet | None:
    content = sample.content
    while content.count(b'"') % 2 and b"\n" in content[:-1]:  # it ends inside a cell
        content = content[: content.rfind(b"\n", 0, content.rindex(b'"')) + 1]
    try:
        sheet = Sheet(File(sample.path, sample.encoding, content), wanted=options.verbatim_columns)
    except InputError:  # reading it whole will say why, if the fault is not that it is truncated
        return None
    # A header that only its rows tell from data, or a single column, needs the whole file.
    return sheet if sheet.has_worded_header and sheet.separator != " " else None


def _rows(stream: BinaryIO, separator: str) -> Iterator[bytes]:
    """Yield each row's bytes, which may be several lines."""
    taken: list[bytes] = []

    def lines() -> Iterator[str]:
        for line in stream:
            taken.append(line)
            yield line.decode("latin-1").replace("\r", "")

    for _ in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
        yield b"".join(taken)
        taken.clear()


def _blocks(
    sample: File, stream: BinaryIO, rows: Iterator[bytes], header_lines: int
) -> Iterator[File]:
    header = b"".join(islice(stream, header_lines))
    size = sample.path.stat().st_size
    block = bytearray()
    skipped = 0
    with damage_reported(sample.path, "a table"):
        for row in rows:
            block += row
            left = size - stream.tell()
            # The last piece is never short: a few rows may not show how numbers are written.
            if not left or min(len(block), left) >= PIECE_BYTES:
                piece = File(sample.path, sample.encoding, header + block)
                piece.separator = sample.separator
                piece.gap = (header_lines, skipped)
                yield piece
                block, skipped = bytearray(), skipped + block.count(b"\n")


def _batches(sample: File) -> Iterator[File]:
    for frame in parquet.read_batches(sample.path, PIECE_BYTES):
        piece = copy(sample)
        piece.frame = frame
        yield piece
