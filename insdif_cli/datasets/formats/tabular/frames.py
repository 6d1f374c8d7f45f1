"""From a data frame to features and labels: a delimited file's, or one given in Python."""

import re
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from insdif_cli.arrays import Indices
from insdif_cli.datasets.copies.sets import sets_of_equal
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.tabular import annotations
from insdif_cli.datasets.formats.tabular.annotations import Rows
from insdif_cli.datasets.formats.tabular.cells import holds_dates
from insdif_cli.datasets.formats.tabular.layout import loose, positions_of
from insdif_cli.datasets.formats.tabular.tag_cells import is_blank
from insdif_cli.datasets.formats.tabular.tags import Tags, read_tags
from insdif_cli.datasets.formats.tabular.times import blanks_as_oldest, read_times
from insdif_cli.datasets.formats.tabular.values import read_values
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError
from insdif_cli.files import any_strings

_IN_SCHEMA = ("text_column", "tags_column", "sheet", "time_column", "group_column")
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum)\W*", re.IGNORECASE)


def read_frames(
    files: list[File],
    frames: list[pd.DataFrame],
    unit: str,
    options: Request,
    is_named: bool = True,
) -> Dataset:
    """Read a frame for each file. Its index is each row's number in that file."""
    for file, frame in zip(files, frames, strict=True):
        if frame.empty:
            raise InputError(f"{file.path} has no rows.")
    check_same_columns(files, [list(frame) for frame in frames])
    frame = pd.concat(frames)
    origin = Origin([file.path for file in files], list(frame.index), len(frames[0]), unit)
    data = read_frame(frame, origin, options, is_named)
    return replace(data, notes=(*(note for file in files for note in file.notes), *data.notes))


def check_same_columns(files: list[File], names: list[list[str]]) -> None:
    for position, (first, second) in enumerate(zip_longest(names[0], names[-1]), 1):
        if first != second:
            raise InputError(
                f"{files[0].path} and {files[1].path} disagree: column {position} is "
                f"{first!r} in the first and {second!r} in the second."
            )


@any_strings()
def read_frame(
    frame: pd.DataFrame,
    origin: Origin,
    options: Request,
    is_named: bool = True,
    doubted_marks: str = ",",
) -> Dataset:
    """Without `is_named`, the column names are made up, and requested ones match by position."""
    names = list(map(str, frame))
    places = _places_of_roles(origin.paths[0], names, options)
    roles = {at: role for role, of_role in reversed(places.items()) for at in of_role}
    rows = Rows(frame, origin)
    tags = None
    if places["tags"] and options.needs_labels:
        rows, tags = _tagged(rows, places["tags"][0], places["text"], options)
        if (at := annotations.answer_column(frame, places["tags"][0])) is not None:
            roles[at] = "answer"
    frame, origin, _ = rows
    dates = _unnamed_dates(frame, roles, options)
    roles |= dict.fromkeys(dates, "left out: dates")

    rest = frame.iloc[:, [at for at in range(len(names)) if at not in roles]] if roles else frame
    data = read_values(rest.infer_objects(), origin, options, is_named, doubted_marks)
    all_roles = data.roles | {names[at]: role for at, role in roles.items()}
    remembered: dict[str, Any] = {key: getattr(options, key) or None for key in _IN_SCHEMA}
    data = replace(
        data,
        schema=data.schema._replace(**remembered),
        notes=(*rows.notes, *data.notes),
        roles={name: all_roles.get(name, "ignored") for name in names if name},
        **_named_columns(rows, places, options),
    )
    if tags:
        data = replace(
            data,
            sparse_labels=tags.labels,
            label_names=tags.names,
            schema=data.schema._replace(tags_separator=tags.separator),
            notes=(*data.notes, *tags.notes, *tags.warnings),
            warnings=(*data.warnings, *tags.warnings),
        )
    return replace(data, dates={names[at]: _dates_in(rows, at) for at in dates})


def _place_of(path: Path, names: list[str], name: str, asker: str) -> int:
    (at,) = positions_of(path, names, [name], asker)
    if names.count(names[at]) > 1:
        raise InputError(f"{path}: several columns are named {name!r}.")
    return at


def _places_of_roles(path: Path, names: list[str], options: Request) -> dict[str, list[int]]:
    """Return the columns of the text, the tags, the times and the groups."""
    if options.tags_separator and not options.tags_column:
        raise InputError("tags_separator needs tags_column.")
    texts = (_place_of(path, names, name, "text_column") for name in options.text_columns)
    places = {"text": list(dict.fromkeys(texts))}
    for role in ("tags", "time", "group"):
        option = f"{role}_column"
        name = getattr(options, option)
        # A file for a fitted model may lack these, and otherwise they are only set aside.
        is_needed = options.needs_labels if role == "tags" else options.is_given(option)
        is_here = name and (is_needed or name in names)
        places[role] = [_place_of(path, names, name, option)] if is_here else []
    return places


def _tagged(rows: Rows, at: int, text_places: list[int], options: Request) -> tuple[Rows, Tags]:
    """Return the rows that are examples, and their tags."""
    name = str(rows.frame.columns[at])
    if options.labels is None and _ends_with_totals(rows.frame, at):
        where = rows.origin.at(len(rows.frame) - 1)
        raise InputError(f"{where} is a row of totals, not an example. Remove it.")
    rows = annotations.annotated(rows, at)
    cells = rows.frame.iloc[:, at]
    is_forced = options.is_given("tags_separator")
    tags = read_tags(name, cells, rows.origin, options.tags_separator, is_forced, options.labels)
    if not (tags.names or options.labels):
        raise InputError(f"{rows.origin.paths[0]}: column {name!r} has no tag in any row.")
    rows, labels = annotations.with_joined_rows_merged(rows, tags.labels, at, text_places)
    return rows, tags._replace(labels=labels)


def _ends_with_totals(frame: pd.DataFrame, tags_at: int) -> bool:
    has_no_tag = is_blank(frame.iat[-1, tags_at])
    return has_no_tag and bool(_TOTAL.fullmatch(as_text(frame.iat[-1, 0])))


def _named_columns(rows: Rows, places: dict[str, list[int]], options: Request) -> dict[str, Any]:
    """Return the fields of a `Dataset` that come from columns which an option names."""
    frame, origin, _ = rows
    names = list(map(str, frame))
    found: dict[str, Any] = {}
    if options.kept:
        kept = (_place_of(origin.paths[0], names, name, "--keep") for name in options.kept)
        found["kept"] = frame.iloc[:, list(dict.fromkeys(kept))]
    if places["text"]:
        parts = zip(*(_texts_in(frame, at) for at in places["text"]), strict=True)
        found["texts"] = np.array(["\n".join(filter(None, each)) for each in parts], object)
    if places["time"] and options.is_given("time_column"):
        (at,) = places["time"]
        found["times"] = blanks_as_oldest(read_times(names[at], _texts_in(frame, at), origin))
    if places["group"] and options.is_given("group_column"):
        (at,) = places["group"]
        found["groups"] = _read_groups(names[at], _texts_in(frame, at), origin)
    return found


def _unnamed_dates(frame: pd.DataFrame, roles: dict[int, str], options: Request) -> list[int]:
    """Return the columns of dates that no option names, where those are to be looked at."""
    if not options.returns_dates:
        return []
    named = {*map(loose, [*options.named_columns, *(options.ignore_columns or ())])}
    return [
        at
        for at, (name, cells) in enumerate(frame.items())
        if at not in roles and loose(str(name)) not in named and holds_dates(cells)
    ]


def _dates_in(rows: Rows, at: int) -> Any:
    """Return None if they cannot be read. Nobody asked for this column, so that is no error."""
    try:
        return read_times(str(rows.frame.columns[at]), _texts_in(rows.frame, at), rows.origin)
    except InputError:
        return None


def _read_groups(name: str, cells: list[str], origin: Origin) -> Indices:
    groups = sets_of_equal(cells)
    if len(groups) > 1 and not groups.any():
        raise InputError(f"{origin.paths[0]}: column {name!r} puts every row in one group.")
    return groups


def _texts_in(frame: pd.DataFrame, at: int) -> list[str]:
    return list(map(as_text, frame.iloc[:, at]))


def as_text(cell: Any) -> str:
    if isinstance(cell, bytes):  # as some writers of Parquet store a string
        cell = cell.decode(errors="backslashreplace")
    text = "" if pd.api.types.is_scalar(cell) and pd.isna(cell) else str(cell)
    return normalize("NFC", text.replace("\r\n", "\n").strip())
