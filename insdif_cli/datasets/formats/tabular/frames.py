"""From a data frame to features and labels: a delimited file's, or one given in Python."""

import re
from dataclasses import replace
from itertools import zip_longest
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from insdif_cli.arrays import Indices
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.tabular.layout import positions_of
from insdif_cli.datasets.formats.tabular.tags import read_tags
from insdif_cli.datasets.formats.tabular.times import read_times
from insdif_cli.datasets.formats.tabular.values import read_values
from insdif_cli.datasets.groups import groups_of
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError
from insdif_cli.files import any_strings

_IN_SCHEMA = (
    "text_column",
    "tags_column",
    "tags_separator",
    "sheet",
    "time_column",
    "group_column",
)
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
    taken = list[int]()
    found = dict[str, Any]()

    def place_of(name: str, asker: str) -> int:
        (at,) = positions_of(origin.paths[0], names, [name], asker)
        if names.count(names[at]) > 1:
            raise InputError(f"{origin.paths[0]}: several columns are named {name!r}.")
        return at

    if options.kept:
        places = [place_of(name, "--keep") for name in options.kept]
        found["kept"] = frame.iloc[:, list(dict.fromkeys(places))]
    roles: dict[str, str] = {}
    if options.text_columns:
        taken += dict.fromkeys(place_of(name, "text_column") for name in options.text_columns)
        parts = zip(*(map(as_text, frame.iloc[:, at]) for at in taken), strict=True)
        found["texts"] = np.array(["\n".join(filter(None, each)) for each in parts], object)
        roles |= {names[at]: "text" for at in taken}
    tags = None
    if options.tags_column and (options.needs_labels or options.tags_column in names):
        taken.append(at := place_of(options.tags_column, "tags_column"))
        roles[names[at]] = "tags"
        if options.needs_labels:
            is_known = options.labels is not None
            tags = read_tags(names[at], frame.iloc[:, at], options.tags_separator, origin, is_known)
            found["sparse_labels"], found["label_names"] = tags.labels, tags.names
            if not (tags.names or options.labels):
                raise InputError(f"{origin.paths[0]}: column {names[at]!r} has no tag in any row.")
    elif options.tags_separator and not options.tags_column:
        raise InputError("tags_separator needs tags_column.")
    for role, read in (("time", read_times), ("group", _read_groups)):
        option = f"{role}_column"
        if options.is_given(option) or getattr(options, option) in names:
            taken.append(at := place_of(getattr(options, option), option))
            roles.setdefault(names[at], role)
            if options.is_given(option):  # for a fitted model it is only set aside
                found[f"{role}s"] = read(names[at], list(map(as_text, frame.iloc[:, at])), origin)

    rest = frame.iloc[:, [at for at in range(len(names)) if at not in taken]] if taken else frame
    data = read_values(rest.infer_objects(), origin, options, is_named, doubted_marks)
    if (
        options.tags_column
        and options.labels is None
        and not found["sparse_labels"][-1].nnz
        and _TOTAL.fullmatch(as_text(frame.iat[-1, 0]))
    ):
        raise InputError(
            f"{origin.at(len(frame) - 1)} is a row of totals, not an example. Remove it."
        )
    remembered = {key: getattr(options, key) for key in _IN_SCHEMA}
    roles |= data.roles
    return replace(
        data,
        schema=data.schema._replace(**remembered),
        notes=(*data.notes, *(tags.notes + tags.warnings if tags else ())),
        warnings=tuple(tags.warnings if tags else ()),
        roles={name: roles.get(name, "ignored") for name in names if name},
        **found,
    )


def _read_groups(name: str, cells: list[str], origin: Origin) -> Indices:
    groups = groups_of(cells)
    if len(groups) > 1 and not groups.any():
        raise InputError(f"{origin.paths[0]}: column {name!r} puts every row in one group.")
    return groups


def as_text(cell: Any) -> str:
    text = "" if pd.api.types.is_scalar(cell) and pd.isna(cell) else str(cell)
    return normalize("NFC", text.replace("\r\n", "\n").strip())
