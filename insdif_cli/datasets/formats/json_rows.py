"""JSON with an object for each row: one on each line, or all in one array."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from insdif_cli.datasets import limits
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.tabular.frames import read_tables
from insdif_cli.datasets.formats.tabular.joining import Table
from insdif_cli.datasets.formats.tabular.layout import loose
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError
from insdif_cli.files import any_strings

_SHAPES = 'Give an object such as {"x": 1} for each row: as JSON Lines, or in one array.'


def is_json_array(file: File) -> bool:
    return bool(re.match(r"\s*\[", file.text))


def read(files: list[File], options: Request) -> Dataset:
    return read_tables(tables_of(files, options), options)


@any_strings()
def tables_of(files: list[File], options: Request) -> list[Table]:
    frames = list(map(_frame, files))
    # A row leaves out the keys that it has no value for, and so may a whole test file.
    columns = list(dict.fromkeys(name for frame in frames for name in frame))
    if {"data", "annotations"} <= {*columns} and {*options.verbatim_columns} - {*columns}:
        raise InputError(
            f"{files[0].path} is Label Studio's full JSON, in which the texts and the tags are "
            "nested. Export the project as JSON-MIN or CSV."
        )
    if files[0].gap[1]:  # or a later piece, once the first has shown that it is there
        known = set(map(loose, columns))
        wanted = *(each.name for each in options.features or ()), *options.verbatim_columns
        columns += (name for name in dict.fromkeys(wanted) if loose(name) not in known)
    unit = "row" if is_json_array(files[0]) else "line"
    return [
        Table(file.path, frame.reindex(columns=columns), unit, tuple(file.notes))
        for file, frame in zip(files, frames, strict=True)
    ]


def _frame(file: File) -> pd.DataFrame:
    rows = dict(_array(file) if is_json_array(file) else _lines(file))
    cells = [cell for row in rows.values() for cell in row.values()] if len(rows) == 1 else []
    if cells and all(isinstance(cell, dict | list) for cell in cells):
        raise InputError(f"{file.path} is one JSON object, and not rows. {_SHAPES}")
    keys = {key for row in rows.values() for key in row}
    limits.check_compression_ratio(file.path, len(file.content), len(rows) * len(keys))
    return pd.DataFrame(list(rows.values()), list(rows), dtype=object)


def _array(file: File) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        rows = json.loads(file.text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.path} is not one whole JSON array ({error}). {_SHAPES}") from error
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise InputError(f"{file.path}, row {number} is not an object. {_SHAPES}")
        yield number, row


def _lines(file: File) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in (pair for pair in file.lines() if pair[1].strip()):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise file.error(number, f"not a whole JSON value ({error}). {_SHAPES}") from error
        if not isinstance(row, dict):
            raise file.error(number, f"not an object. {_SHAPES}")
        yield number, row
