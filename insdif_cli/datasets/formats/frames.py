"""From a data frame to features and labels: a delimited file's, or one given in Python."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from insdif_cli.datasets.dataset import Dataset, Schema
from insdif_cli.datasets.formats.cells import Cells
from insdif_cli.datasets.formats.layout import DeclaredLabels, lay_out
from insdif_cli.datasets.formats.table import Origin, Table, to_dataset
from insdif_cli.datasets.options import ReadOptions
from insdif_cli.errors import InputError

# With these a table can say for itself what its labels and its split are.
LABEL_PREFIX, SPLIT_COLUMN = "label:", "insdif:split"
_NO_NAME = re.compile(r"|Unnamed: \d+")
_INDEX_NAME = re.compile(r"index|idx|id|row|#|no\.?|nr\.?|level_0", re.IGNORECASE)


def read_frame(
    frame: pd.DataFrame,
    origin: Origin,
    options: ReadOptions,
    expected: Schema | None,
    is_named: bool = True,
    doubted_marks: str = ",",
) -> Dataset:
    """Without `is_named`, the column names are made up, and a model's are taken in their order."""
    path, n_train, notes = origin.paths[0], None, []
    columns = [(str(name), cells) for name, cells in frame.items() if name != "" or cells.count()]
    named = {*(options.ignore_columns or ()), *(options.label_names or ())}
    is_own_file = columns[-1][0].startswith(LABEL_PREFIX)
    if columns[0][0] == SPLIT_COLUMN:
        n_train = _training_rows(columns.pop(0)[1], origin)
    elif columns[0][0] not in named and _is_index(*columns[0], origin, expected, is_own_file):
        del columns[0]
        notes.append("dropped the first column as a saved row index")
    names = [name.removeprefix(LABEL_PREFIX) for name, _ in columns]
    if "" in names:
        raise InputError(f"{path}: column {names.index('') + 1} has no name.")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{path}: {count} columns are named {name!r}.")

    marked = [place for place, (name, _) in enumerate(columns) if name != names[place]]
    advice = "Give label_count (with label_location, if they come first) or label_names."
    declared = DeclaredLabels(marked, f"labels marked {LABEL_PREFIX!r}" if marked else advice)
    by_name = expected if is_named or not expected else Schema(expected.width)
    layout = lay_out(path, names, options, lambda: declared, by_name)
    if expected and not is_named and len(layout.features) == len(expected.columns or ()):
        layout = layout._replace(expected=list(expected.columns or ()))

    cells, used, n_features = Cells(origin, doubted_marks), [], len(layout.features)
    values = np.empty((len(frame), n_features + len(layout.labels)), order="F")
    for place, at in enumerate(layout.features + layout.labels):
        wanted = layout.expected[place] if layout.expected else None
        column, values[:, place] = cells.read(
            names[at], columns[at][1], wanted, place >= n_features
        )
        used.append(column)
    cells.check_decimal_marks()
    places = list(range(len(used)))
    layout = layout._replace(features=places[:n_features], labels=places[n_features:])
    data = to_dataset(Table(used, values, origin), layout, n_train, notes + cells.notes)
    is_named = is_named or any(column.categories for column in used)
    return data if is_named else replace(data, schema=Schema(data.schema.width))


def _is_index(
    name: str, cells: pd.Series, origin: Origin, expected: Schema | None, is_own_file: bool
) -> bool:
    """Whether a column has no name, or is named like an index and only numbers the rows."""
    if is_own_file or (expected and expected.columns) or not _INDEX_NAME.fullmatch(name):
        return bool(_NO_NAME.fullmatch(name))
    parts = np.split(pd.to_numeric(cells, errors="coerce").to_numpy(), [origin.first_file_rows])
    return len(cells) > 2 and all(len(set(p)) == len(p) and not (p % 1).any() for p in parts)


def _training_rows(cells: pd.Series, origin: Origin) -> int | None:
    parts = cells.astype(str).str.strip().to_numpy()
    count = int((parts == "train").sum())
    wrong = np.flatnonzero(parts != np.where(np.arange(len(parts)) < count, "train", "test"))
    if wrong.size:
        problem = f"{SPLIT_COLUMN} must be train, and from some row on test."
        raise InputError(f"{origin.at(wrong[0])}: {problem}")
    return count if 0 < count < len(parts) else None
