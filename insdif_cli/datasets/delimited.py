"""CSV and TSV files, as spreadsheets and data frames save them."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from insdif_cli.datasets.dataset import Dataset, ReadOptions, Schema
from insdif_cli.datasets.delimited_cells import Cells
from insdif_cli.datasets.delimited_sheet import Sheet
from insdif_cli.datasets.layout import DeclaredLabels, Layout, lay_out
from insdif_cli.datasets.table import Table, to_dataset
from insdif_cli.datasets.text import TextFile
from insdif_cli.datasets.writing import number, rows_of
from insdif_cli.errors import InputError
from insdif_cli.files import escape_formula

# With these a CSV file can say for itself what its labels and its split are.
_LABEL_PREFIX, _SPLIT_COLUMN = "label:", "insdif:split"
_NO_NAME = re.compile(r"|Unnamed: \d+")
_INDEX_NAME = re.compile(r"index|idx|id|row|#|no\.?|nr\.?|level_0", re.IGNORECASE)


def read(paths: list[Path], options: ReadOptions, expected: Schema | None) -> Dataset:
    sheet, *others = sheets = [Sheet(TextFile(path)) for path in paths]
    for other in others:
        _check_same_columns(sheet, other)
    notes = list(dict.fromkeys(note for each in sheets for note in each.notes))
    positions = [at for at in range(len(sheet.names)) if not _is_padding(sheets, at)]
    named = {*(options.ignore_columns or ()), *(options.label_names or ())}
    if sheet.names[0] == _SPLIT_COLUMN:
        positions.remove(0)
    elif 0 in positions and sheet.names[0] not in named and _is_index(sheets, expected):
        positions.remove(0)
        notes.append("dropped the first column as a saved row index")
    headings = [sheet.names[at] for at in positions]
    names = [heading.removeprefix(_LABEL_PREFIX) for heading in headings]
    _check_names(sheet, names)
    layout = _lay_out(sheet, headings, names, options, expected)

    places = layout.features + layout.labels
    used = [positions[place] for place in places]
    nominal = {at for at, column in enumerate(layout.expected or []) if column.categories}
    cells = Cells([names[place] for place in places], nominal, sheet.separator)
    lines, sizes = array("q"), list[int]()
    for each in sheets:
        for line, row in each.rows():
            cells.add(each.file, line, [row[at] for at in used])
            lines.append(line)
        sizes.append(len(lines) - sum(sizes))
        if not sizes[-1]:
            raise InputError(f"{each.file.path} has no rows below its header.")

    features, labels = range(len(layout.features)), range(len(layout.features), len(used))
    columns, values = cells.finish(taken_as_is=range(len(used)) if layout.expected else labels)
    table = Table(columns, values, lines, paths, sizes[0])
    n_train = _training_rows(sheet) if sheet.names[0] == _SPLIT_COLUMN else None
    layout = layout._replace(features=list(features), labels=list(labels))
    data = to_dataset(table, layout, n_train, notes + cells.notes)
    is_named = sheet.has_header or any(column.categories for column in table.columns)
    return data if is_named else replace(data, schema=Schema(data.schema.width))


def write(data: Dataset, separator: str = ",") -> Iterator[str]:
    names = [_SPLIT_COLUMN] if data.n_train else []
    names += map(escape_formula, data.feature_names)
    names += (_LABEL_PREFIX + name for name in data.label_names)
    header = io.StringIO()
    writer = csv.writer(header, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(names)
    yield header.getvalue()
    for row, (positions, values, on) in enumerate(rows_of(data)):
        cells = ["0"] * data.schema.width + ["01"[label] for label in on.tolist()]
        for position, value in zip(positions, values, strict=True):
            cells[position] = number(value, missing="")
        part = ["train" if row < data.n_train else "test"] if data.n_train else []
        yield separator.join(part + cells) + "\n"


def _lay_out(
    sheet: Sheet,
    headings: list[str],
    names: list[str],
    options: ReadOptions,
    expected: Schema | None,
) -> Layout:
    marked = [place for place, heading in enumerate(headings) if heading != names[place]]
    advice = "Give label_count (with label_location, if they come first) or label_names."
    declared = DeclaredLabels(marked, f"labels marked {_LABEL_PREFIX!r}" if marked else advice)
    if sheet.has_header or not (expected and expected.columns):
        return lay_out(sheet.file.path, names, options, lambda: declared, expected)
    # Without a header, a model's columns are taken in their order.
    layout = lay_out(sheet.file.path, names, options, lambda: declared, Schema(expected.width))
    fits = len(layout.features) == len(expected.columns)
    return layout._replace(expected=list(expected.columns)) if fits else layout


def _check_same_columns(train: Sheet, test: Sheet) -> None:
    for position, (first, second) in enumerate(zip_longest(train.names, test.names), 1):
        if first != second:
            raise InputError(
                f"{train.file.path} and {test.file.path} disagree: column {position} is "
                f"{first!r} in the first and {second!r} in the second."
            )


def _check_names(sheet: Sheet, names: list[str]) -> None:
    if "" in names:
        raise sheet.file.error(sheet.header_line, f"column {names.index('') + 1} has no name.")
    for name, count in Counter(names).items():
        if count > 1:
            raise sheet.file.error(sheet.header_line, f"{count} columns are named {name!r}.")


def _is_padding(sheets: list[Sheet], position: int) -> bool:
    """Whether a column has neither a name nor a value."""
    cells = (row[position] for sheet in sheets for _, row in sheet.rows())
    return not sheets[0].names[position] and not any(map(str.strip, cells))


def _is_index(sheets: list[Sheet], expected: Schema | None) -> bool:
    """Whether the first column has no name, or is named like an index and only numbers the rows."""
    names = sheets[0].names
    if _NO_NAME.fullmatch(names[0]):
        return True
    is_own_file = names[-1].startswith(_LABEL_PREFIX)
    if is_own_file or (expected and expected.columns) or not _INDEX_NAME.fullmatch(names[0]):
        return False
    for sheet in sheets:
        cells = [row[0].strip() for _, row in sheet.rows()]
        if len(cells) < 3 or len(set(cells)) < len(cells) or not all(map(str.isdecimal, cells)):
            return False
    return True


def _training_rows(sheet: Sheet) -> int | None:
    sizes = {"train": 0, "test": 0}
    for line, row in sheet.rows():
        part = row[0].strip()
        if part not in sizes or (part == "train" and sizes["test"]):
            raise sheet.file.error(
                line, f"{_SPLIT_COLUMN} must be train, and from some row on test."
            )
        sizes[part] += 1
    return sizes["train"] if all(sizes.values()) else None
