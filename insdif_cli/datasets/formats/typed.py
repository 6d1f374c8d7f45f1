"""Parquet and JSON Lines, whose cells have types of their own; and Excel, whose cells may."""

import csv
import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any

import pandas as pd

from insdif_cli.datasets import limits
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats import parquet
from insdif_cli.datasets.formats.delimited import file as delimited
from insdif_cli.datasets.formats.tabular.frames import read_frames
from insdif_cli.datasets.formats.tabular.layout import loose
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File, damage_reported
from insdif_cli.errors import InputError, listing, suggest
from insdif_cli.files import any_strings


def read_parquet(files: list[File], options: Request) -> Dataset:
    frames = [parquet.read_whole(file) if file.frame is None else file.frame for file in files]
    return read_frames(files, frames, "row", options)


@any_strings()
def read_json_lines(files: list[File], options: Request) -> Dataset:
    frames = [_json_lines(file) for file in files]
    # A row leaves out the keys that it has no value for, and so may a whole test file.
    columns = list(dict.fromkeys(name for frame in frames for name in frame))
    if files[0].gap[1]:  # or a later piece, once the first has shown that it is there
        known = set(map(loose, columns))
        wanted = *(each.name for each in options.features or ()), *options.verbatim_columns
        columns += (name for name in dict.fromkeys(wanted) if loose(name) not in known)
    return read_frames(files, [f.reindex(columns=columns) for f in frames], "line", options)


def read_excel(files: list[File], options: Request) -> Dataset:
    """A sheet is read as the CSV that it would be saved as, so the same rules find its table."""
    return delimited.read([_as_csv(file, options.sheet) for file in files], options)


def checked_archive(file: File) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(file.content))
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_compression_ratio(file.path, file.path.stat().st_size, unpacked)
    return archive


def _json_lines(file: File) -> pd.DataFrame:
    rows = {}
    keys = set[str]()
    for number, line in file.lines():
        try:
            row = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError) as error:
            raise file.error(number, f"not a whole JSON value ({error}).") from error
        if line.strip() and not isinstance(row, dict):
            raise file.error(number, 'JSON Lines has an object on each line, such as {"x": 1}.')
        if row is not None:
            rows[number] = row
            keys.update(row)
    limits.check_compression_ratio(file.path, len(file.content), len(rows) * len(keys))
    return pd.DataFrame(list(rows.values()), list(rows), dtype=object)


def _as_csv(file: File, name: str | None) -> File:
    import openpyxl

    with damage_reported(file.path, "an Excel workbook"):
        checked_archive(file)
        book = openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # the size that a sheet states is often wrong

        def rows_of(title: str) -> Iterator[tuple[Any, ...]]:
            for number, row in enumerate(sheets[title].iter_rows(values_only=True), 1):
                limits.check_compression_ratio(file.path, len(file.content), 8 * number * len(row))
                yield row

        filled = [t for t in sheets if any(cell is not None for row in rows_of(t) for cell in row)]
        if name is not None and name not in sheets:
            raise InputError(f"{file.path} has no sheet {name!r}. {suggest(name, sheets)}")
        if name is None and len(filled) != 1:
            has = (
                f"has several filled sheets: {listing(filled)}. Give sheet"
                if filled
                else "is empty"
            )
            raise InputError(f"{file.path} {has}.")
        rows = list(rows_of(name or filled[0]))
    text = io.StringIO()
    width = max(map(len, rows), default=0)
    # A workbook stores a string once, however many cells show it.
    characters = sum(len(cell) for row in rows for cell in row if isinstance(cell, str))
    limits.check_compression_ratio(
        file.path, len(file.content), max(8 * len(rows) * width, characters)
    )
    csv.writer(text, lineterminator="\n").writerows(
        (*row, *[None] * (width - len(row))) for row in rows
    )
    return file.with_text(text.getvalue(), separator=",")
