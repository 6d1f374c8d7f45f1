"""From a data frame to features and labels: a delimited file's, or one given in Python."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from insdif_cli.datasets.dataset import Dataset, Schema
from insdif_cli.datasets.formats import identifiers
from insdif_cli.datasets.formats.cells import Cells, is_code
from insdif_cli.datasets.formats.layout import DeclaredLabels, lay_out
from insdif_cli.datasets.formats.table import Origin, Table, to_dataset
from insdif_cli.datasets.options import ReadOptions
from insdif_cli.errors import InputError

# With these a table can say for itself what its labels and its split are.
LABEL_PREFIX, SPLIT_COLUMN = "label:", "insdif:split"
_NO_NAME = re.compile(r"|Unnamed: \d+")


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
    if columns[0][0] == SPLIT_COLUMN:
        n_train = _training_rows(columns.pop(0)[1], origin)
    elif columns[0][0] not in named and _NO_NAME.fullmatch(columns[0][0]):
        del columns[0]
        notes.append("dropped the first column as a saved row index")
    # A model takes the columns that it was trained with, whatever they hold.
    if is_named and not (expected and expected.columns):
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


def _identifies(name: str, cells: pd.Series, origin: Origin) -> bool:
    is_numeric, is_named = pd.api.types.is_numeric_dtype(cells), identifiers.is_named_like_one(name)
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
