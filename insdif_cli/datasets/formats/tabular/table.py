"""From the columns of an ARFF or CSV file to features and labels."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Labels, Matrix, canonical_csr, dense, stored_values
from insdif_cli.datasets import limits
from insdif_cli.datasets.columns import Column, encoded_width
from insdif_cli.datasets.dataset import Dataset, Schema
from insdif_cli.datasets.formats.tabular.layout import Layout
from insdif_cli.datasets.origin import Origin
from insdif_cli.errors import InputError, listing

_TRUE = "1 +1 1.0 true t yes y wahr ja vrai oui verdadero"
_FALSE = "0 0.0 false f no n falsch nein faux non falso"
TRUTH = dict.fromkeys(_TRUE.split(), 1.0) | dict.fromkeys(_FALSE.split(), 0.0)
LABEL_WORDS = TRUTH | {"-1": -1.0, "-1.0": -1.0}
_BINARY = "a label is 0/1, -1/+1, true/false or yes/no"


class ParsedTable(NamedTuple):
    columns: list[Column]
    values: Matrix  # a nominal value is the index of its category, and a missing one is NaN
    origin: Origin

    def error(self, row: int, position: int, problem: str) -> InputError:
        name = self.columns[position].name
        return InputError(f"{self.origin.at(row)}, column {name!r}: {problem}")

    def column(self, position: int) -> Floats:
        return dense(self.values[:, [position]]).ravel()


def to_dataset(
    table: ParsedTable, layout: Layout, n_train: int | None, notes: list[str]
) -> Dataset:
    origin = table.origin
    values, columns = _features(table, layout)
    width = encoded_width(columns)
    if not sparse.issparse(values):
        n_cells = len(origin.lines) * encoded_width(
            [column for column in columns if not column.kind]
        )
        limits.check_count(origin.paths[0], n_cells, limits.MAX_CELLS, "feature values")
    notes = notes + layout.notes
    if nominal := [column.name for column in columns if column.categories and not column.kind]:
        notes.append(f"nominal, so one-hot encoded: {listing(nominal)}")
    if not layout.requested:
        notes += (f"{each.name!r} is {each.description}" for each in columns if each.kind)
    labels, observed = _labels(table, layout.labels)
    return Dataset(
        values,
        labels,
        [table.columns[position].name for position in layout.labels],
        Schema(width, tuple(columns)),
        origin.n_train if origin.has_test_file else n_train,
        tuple(notes),
        origin=table.origin,
        observed=observed,
    )


def _features(table: ParsedTable, layout: Layout) -> tuple[Matrix, list[Column]]:
    """Return the feature columns. One of words for true and false becomes one of numbers."""
    columns = []
    recoded = {}
    for place, position in enumerate(layout.features):
        found = table.columns[position]
        if found.kind:
            columns.append(found)
            continue
        truths = [TRUTH.get(word.lower()) for word in found.categories or ()]
        target = found if None in truths else Column(found.name)
        if layout.requested:
            target = layout.requested[place]
        if target.categories and not found.categories:
            is_filled = ~np.isnan(table.column(position))
            _refuse_any(table, position, is_filled, "the model expects a category")
        elif found.categories and not target.categories and truths != [0, 1]:
            recoded[place] = _as_numbers(table, position)
        columns.append(Column(target.name, target.categories and (found.categories or ())))
    values = _finite(table, layout.features)
    is_sparse = sparse.issparse(values)
    if recoded:
        values = values.tolil() if is_sparse else values.copy()
        values[:, list(recoded)] = np.column_stack(list(recoded.values()))
    return canonical_csr(values) if is_sparse else np.ascontiguousarray(values), columns


def _finite(table: ParsedTable, positions: list[int]) -> Matrix:
    first = positions[0] if positions else 0
    is_one_run = positions == [*range(first, first + len(positions))]
    values = table.values[:, slice(first, first + len(positions)) if is_one_run else positions]
    if np.isinf(stored_values(values)).any():
        rows, places = (abs(values) == np.inf).nonzero()
        at = rows.argmin()
        raise table.error(rows[at], positions[places[at]], "the value is infinite.")
    return values


def _as_numbers(table: ParsedTable, position: int) -> Floats:
    categories = table.columns[position].categories or ()
    cells = table.column(position)
    meanings = np.array([*(TRUTH.get(word.lower(), np.nan) for word in categories), np.nan])
    numbers = meanings[np.nan_to_num(cells, nan=-1).astype(np.intp)]
    _refuse_any(table, position, np.isnan(numbers) & ~np.isnan(cells), "the model expects a number")
    return numbers


def _refuse_any(table: ParsedTable, position: int, is_wrong: Bools, problem: str) -> None:
    if is_wrong.any():
        row = int(is_wrong.argmax())
        categories = table.columns[position].categories
        cell = table.column(position)[row]
        found = repr(categories[int(cell)]) if categories else f"{cell:g}"
        raise table.error(row, position, f"{problem}, not {found}.")


def _labels(table: ParsedTable, positions: list[int]) -> tuple[Labels, Bools | None]:
    """Also return which are known, if any is blank."""
    if sparse.issparse(table.values):
        part = table.values[:, positions]
        are_plain = all(table.columns[at].categories in (None, ("0", "1")) for at in positions)
        if are_plain and np.isin(part.data, (0, 1)).all():  # no need to look at every zero
            return part > 0, None
    limits.check_count(
        table.origin.paths[0],
        len(table.origin.lines) * len(positions),
        limits.MAX_CELLS,
        "label values",
    )
    labels = np.empty((len(table.origin.lines), len(positions)), bool)
    observed = np.empty_like(labels)
    first_off: dict[float, tuple[int, int]] = {}
    for place, position in enumerate(positions):
        values = _label_values(table, position)
        labels[:, place] = values == 1
        observed[:, place] = ~np.isnan(values)
        for off in (0, -1):
            if (values == off).any():
                first_off.setdefault(off, (int(np.argmax(values == off)), position))
    if len(first_off) == 2:
        problem = "the labels mix -1 and 0, so one of them may mean unknown. Use only one."
        raise table.error(*max(first_off.values()), problem)
    return labels, None if observed.all() else observed


def _label_values(table: ParsedTable, position: int) -> Floats:
    name, categories, *_ = table.columns[position]
    cells = table.column(position)
    is_blank = np.isnan(cells)
    values = cells
    if categories:
        meanings = np.array([LABEL_WORDS.get(word.lower(), np.nan) for word in categories])
        values = np.append(meanings, np.nan)[np.where(is_blank, -1, cells).astype(np.intp)]
    _refuse_any(table, position, ~np.isin(values, (-1, 0, 1)) & ~is_blank, _BINARY)
    if categories and np.isnan(meanings).any():
        raise InputError(
            f"{table.origin.paths[0]}: label {name!r} takes {listing(categories)}, but {_BINARY}."
        )
    return values
