"""From a data frame to features and labels: a delimited file's, or one given in Python."""

import re
from collections import Counter
from dataclasses import replace
from itertools import zip_longest
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from insdif_cli.datasets.dataset import Dataset, Schema
from insdif_cli.datasets.formats.tabular import identifiers
from insdif_cli.datasets.formats.tabular.cells import CellReader, is_code
from insdif_cli.datasets.formats.tabular.layout import DeclaredLabels, lay_out, positions_of
from insdif_cli.datasets.formats.tabular.table import Origin, ParsedTable, to_dataset
from insdif_cli.datasets.formats.tabular.tags import likely_column, read_tags
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError
from insdif_cli.files import any_strings

# With these a table can say for itself what its labels and its split are.
LABEL_PREFIX, SPLIT_COLUMN = "label:", "insdif:split"
_IN_SCHEMA = ("text_column", "tags_column", "tags_separator")
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum)\W*", re.IGNORECASE)
_NO_NAME = re.compile(r"|Unnamed: \d+")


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
    if options.text_column:
        taken.append(place_of(options.text_column, "text_column"))
        found["texts"] = np.array(list(map(as_text, frame.iloc[:, taken[-1]])), object)
    tag_notes: list[str] = []
    if options.tags_column and (options.needs_labels or options.tags_column in names):
        taken.append(at := place_of(options.tags_column, "tags_column"))
        if options.needs_labels:
            tags = read_tags(names[at], frame.iloc[:, at], options.tags_separator, origin)
            found["labels"], found["label_names"], tag_notes = tags
            if not (found["label_names"] or options.labels):
                raise InputError(f"{origin.paths[0]}: column {names[at]!r} has no tag in any row.")
    elif options.tags_separator and not options.tags_column:
        raise InputError("tags_separator needs tags_column.")

    rest = frame.iloc[:, [at for at in range(len(names)) if at not in taken]] if taken else frame
    data = _read_values(rest.infer_objects(), origin, options, is_named, doubted_marks)
    if (
        options.tags_column
        and options.labels is None
        and not found["labels"][-1].any()
        and _TOTAL.fullmatch(as_text(frame.iat[-1, 0]))
    ):
        raise InputError(
            f"{origin.at(len(frame) - 1)} is a row of totals, not an example. Remove it."
        )
    remembered = {key: getattr(options, key) for key in _IN_SCHEMA}
    return replace(
        data, schema=data.schema._replace(**remembered), notes=(*data.notes, *tag_notes), **found
    )


def as_text(cell: Any) -> str:
    text = "" if pd.api.types.is_scalar(cell) and pd.isna(cell) else str(cell)
    return normalize("NFC", text.replace("\r\n", "\n").strip())


def _read_values(
    frame: pd.DataFrame,
    origin: Origin,
    options: Request,
    is_named: bool,
    doubted_marks: str,
) -> Dataset:
    path, n_train, notes = origin.paths[0], None, []
    columns = [(str(name), cells) for name, cells in frame.items() if name != "" or cells.count()]
    named = {*(options.ignore_columns or ()), *(options.label_names or ())}
    if columns and columns[0][0] == SPLIT_COLUMN:
        n_train = _training_rows(columns.pop(0)[1], origin)
    elif columns and columns[0][0] not in named and _NO_NAME.fullmatch(columns[0][0]):
        del columns[0]
        notes.append("dropped the first column as a saved row index")
    # A column that is asked for by name is kept, whatever it holds.
    if is_named and options.features is None:
        dropped = [n for n, cells in columns if n not in named and _identifies(n, cells, origin)]
        columns = [pair for pair in columns if pair[0] not in dropped]
        notes += (identifiers.NOTE.format(repr(name)) for name in dropped)
    names = [name.removeprefix(LABEL_PREFIX) for name, _ in columns]
    if "" in names:
        raise InputError(f"{path}: column {names.index('') + 1} has no name.")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{path}: {count} columns are named {name!r}.")

    marked = [place for place, (name, _) in enumerate(columns) if name != names[place]]
    advice = "Give label_count (with label_location, if they come first) or label_names."

    def declared() -> DeclaredLabels:
        if marked:
            return DeclaredLabels(marked, f"labels marked {LABEL_PREFIX!r}")
        likely = likely_column(columns)
        hint = f"If {likely!r} lists each row's tags, give tags_column. Or give"
        return DeclaredLabels([], advice.replace("Give", hint) if likely else advice)

    layout = lay_out(
        path, names, options if is_named else replace(options, features=None), declared
    )
    if options.features and not is_named and len(layout.features) == len(options.features):
        layout = layout._replace(requested=list(options.features))

    cells = CellReader(origin, doubted_marks)
    used = []
    n_features = len(layout.features)
    values = np.empty((len(frame), n_features + len(layout.labels)), order="F")
    for place, at in enumerate(layout.features + layout.labels):
        wanted = layout.requested[place] if layout.requested and place < n_features else None
        column, values[:, place] = cells.read(
            names[at], columns[at][1], wanted, place >= n_features
        )
        used.append(column)
    cells.check_decimal_marks()
    places = list(range(len(used)))
    layout = layout._replace(features=places[:n_features], labels=places[n_features:])
    data = to_dataset(
        ParsedTable(used, values, origin), layout, options, n_train, notes + cells.notes
    )
    is_named = is_named or any(each.categories is not None for each in data.schema.columns or ())
    return data if is_named else replace(data, schema=Schema(data.schema.width))


def _identifies(name: str, cells: pd.Series, origin: Origin) -> bool:
    is_numeric = pd.api.types.is_numeric_dtype(cells)
    is_named = identifiers.is_named_like_one(name)
    if not is_named and (is_numeric or not all(map(is_code, cells[:20].astype(str).fillna("")))):
        return False
    if cells.isna().any():
        return False
    # With decimal commas, a column of numbers arrives as text.
    texts = cells if is_numeric else cells.astype(str).str.replace(",", ".")
    numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float, na_value=np.nan)
    is_text = bool(np.isnan(numbers).all())
    values = pd.factorize(cells)[0] if is_text else numbers
    return identifiers.identifies(name, values, origin.first_file_rows, is_text)


def _training_rows(cells: pd.Series, origin: Origin) -> int | None:
    parts = cells.astype(str).str.strip().to_numpy()
    count = int((parts == "train").sum())
    wrong = np.flatnonzero(parts != np.where(np.arange(len(parts)) < count, "train", "test"))
    if wrong.size:
        problem = f"{SPLIT_COLUMN} must be train, and from some row on test."
        raise InputError(f"{origin.at(wrong[0])}: {problem}")
    return count if 0 < count < len(parts) else None
