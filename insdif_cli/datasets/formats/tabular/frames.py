"""From a data frame to features and labels: a delimited file's, or one given in Python."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from insdif_cli.datasets.copies.sets import sets_of_equal
from insdif_cli.datasets.dataset import Dataset, Unsettled, with_used_tags, without_rows
from insdif_cli.datasets.formats.tabular import annotations, exports
from insdif_cli.datasets.formats.tabular.annotations import Rows
from insdif_cli.datasets.formats.tabular.cells import holds_dates
from insdif_cli.datasets.formats.tabular.joining import Table, joined
from insdif_cli.datasets.formats.tabular.layout import loose, positions_of
from insdif_cli.datasets.formats.tabular.tag_cells import is_blank
from insdif_cli.datasets.formats.tabular.tags import Tags, read_tags, with_names
from insdif_cli.datasets.formats.tabular.times import blanks_as_oldest, read_times
from insdif_cli.datasets.formats.tabular.values import read_values
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError
from insdif_cli.files import any_strings

_IN_SCHEMA = ("text_column", "tags_column", "sheet", "time_column", "group_column", "blank_labels")
DATES = "left out: dates"  # their role
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum)\W*", re.IGNORECASE)


@any_strings()
def read_tables(tables: list[Table], options: Request, n_training: int = 1) -> Dataset:
    """The first `n_training` are one table to train on, and any other is a test file."""
    if options.needs_labels:
        tables = [exports.without_more_headers(each, options) for each in tables]
    tables = [exports.with_tags_in_one_column(each, options) for each in tables]
    table, origin = joined(tables, n_training, options)
    names = list(map(str, table.frame))
    places = _places_of_roles(table.path, names, options)
    roles = {at: role for role, of_role in reversed(places.items()) for at in of_role}
    rows = Rows(table.frame, origin, table.notes)
    tags = None
    if places["tags"] and options.needs_labels:
        rows, tags = _tagged(rows, places["tags"][0], places["text"], options)
        if (at := annotations.answer_column(table.frame, places["tags"][0])) is not None:
            roles[at] = "answer"
    frame, origin, _ = rows
    dates = _unnamed_dates(frame, roles, options)
    roles |= dict.fromkeys(dates, DATES)
    rest = frame.iloc[:, [at for at in range(len(names)) if at not in roles]] if roles else frame
    data = read_values(rest.infer_objects(), origin, options, table.is_named, table.doubted_marks)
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
        data = _with_tags(data, tags, table.tag_names, options)
        is_untagged = annotations.blank_rows(rows, places["tags"][0])
    else:
        is_untagged = data.unsettled.is_blank if data.unsettled else None
    if options.labels is None:
        data = replace(data, unsettled=_unsettled(data, rows, dates, is_untagged, options))
    if options.blank_labels == "unknown" and is_untagged is not None:
        data = without_rows(data, is_untagged, "whose tags are blank")
    return _with_latest_tags(data)


def _with_tags(data: Dataset, tags: Tags, names: list[str] | None, options: Request) -> Dataset:
    """`names` are those that the file gives to numbered tags."""
    knows_numbers = options.labels and all(map(str.isdecimal, options.labels))
    if names and not knows_numbers and tags.observed is None:
        tags = with_names(tags, names, data.origin.paths[0] if data.origin else Path())
    return replace(
        data,
        sparse_labels=tags.labels,
        label_names=tags.names,
        observed=tags.observed,
        schema=data.schema._replace(tags_separator=tags.separator),
        notes=(*data.notes, *tags.notes, *tags.warnings),
        warnings=(*data.warnings, *tags.warnings),
    )


def _unsettled(
    data: Dataset, rows: Rows, dates: list[int], is_untagged: Any, options: Request
) -> Unsettled:
    names = list(map(str, rows.frame))
    positions_of(rows.origin.paths[0], names, options.trusted_columns or (), "trusted_columns")
    settled = set(map(loose, options.settled_columns))
    features = [column.name for column in data.schema.columns or ()]
    features = features or [name for name, role in data.roles.items() if role == "feature"]
    others = {
        name: rows.frame.iloc[:, at].to_numpy()
        for at, name in enumerate(names)
        if data.roles.get(name) in ("not used", "ignored") and loose(name) not in settled
    }
    read = {names[at]: _dates_in(rows, at) for at in dates if loose(names[at]) not in settled}
    return Unsettled(
        [at for at, name in enumerate(features) if loose(name) not in settled],
        others,
        {name: each for name, each in read.items() if each is not None},
        None if options.blank_labels else is_untagged,
        may_have_groups=options.group_column is None,
        may_have_times=options.time_column is None,
        may_hold_tags=not settled.issuperset(map(loose, options.text_columns)),
        given={key: getattr(options, key) or [] for key in ("ignore_columns", "trusted_columns")},
    )


def _with_latest_tags(data: Dataset) -> Dataset:
    """A text that a later training file repeats takes that file's tags, which correct it."""
    origin = data.origin
    if data.texts is None or not (origin and origin.later_starts):
        return data
    files = origin.files
    last_file = dict(zip(data.texts[: origin.n_train], files, strict=False))
    is_replaced = [
        bool(text) and last_file.get(text, 0) > file
        for text, file in zip(data.texts, files, strict=True)
    ]
    if not any(is_replaced):
        return data
    why = "whose text a later file has, with its own tags"
    return with_used_tags(without_rows(data, np.array(is_replaced), why))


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
        # A file for a fitted model may lack these, and its times are only set aside.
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
    rows = annotations.annotated(rows, at, text_places)
    cells = rows.frame.iloc[:, at]
    is_forced = options.is_given("tags_separator")
    tags = read_tags(name, cells, rows.origin, options.tags_separator, is_forced, options.labels)
    if not (tags.names or options.labels):
        raise InputError(f"{rows.origin.paths[0]}: column {name!r} has no tag in any row.")
    if tags.observed is not None:
        return rows, tags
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
    if places["group"] and (options.needs_labels or options.is_given("group_column")):
        (at,) = places["group"]
        found["groups"] = groups = sets_of_equal(_texts_in(frame, at))
        if options.is_given("group_column") and len(groups) > 1 and not groups.any():
            raise InputError(
                f"{origin.paths[0]}: column {names[at]!r} puts every row in one group."
            )
    return found


def _unnamed_dates(frame: pd.DataFrame, roles: dict[int, str], options: Request) -> list[int]:
    """Return the columns of dates that no option names, where those are to be looked at."""
    if not options.returns_dates:
        return []
    trusted = set(map(loose, options.trusted_columns or ()))
    named = {*map(loose, [*options.named_columns, *(options.ignore_columns or ())])} - trusted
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


def _texts_in(frame: pd.DataFrame, at: int) -> list[str]:
    return list(map(as_text, frame.iloc[:, at]))


def as_text(cell: Any) -> str:
    if isinstance(cell, bytes):  # as some writers of Parquet store a string
        cell = cell.decode(errors="backslashreplace")
    text = "" if pd.api.types.is_scalar(cell) and pd.isna(cell) else str(cell)
    return normalize("NFC", text.replace("\r\n", "\n").strip())
