"""From the columns of an ARFF or CSV file to features and labels."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Matrix, canonical_csr, dense, in_form_of, stored_values
from insdif_cli.datasets import limits
from insdif_cli.datasets.dataset import Column, Dataset, Schema
from insdif_cli.datasets.formats.tabular.layout import Layout
from insdif_cli.errors import InputError, listing

_TRUE = "1 +1 1.0 true t yes y wahr ja vrai oui verdadero"
_FALSE = "0 0.0 false f no n falsch nein faux non falso"
TRUTH = dict.fromkeys(_TRUE.split(), 1.0) | dict.fromkeys(_FALSE.split(), 0.0)
LABEL_WORDS = TRUTH | {"-1": -1.0, "-1.0": -1.0}
_BINARY = "a label is 0/1, -1/+1, true/false or yes/no"


class Origin(NamedTuple):
    """Where each row stands, in one file or in a training file and a test file."""

    paths: Sequence[Path]
    lines: Sequence[int]
    first_file_rows: int
    unit: str = "line"

    def at(self, row: int) -> str:
        return f"{self.paths[int(row >= self.first_file_rows)]}, {self.unit} {self.lines[row]}"


class Table(NamedTuple):
    columns: list[Column]
    values: Matrix  # a nominal value is the index of its category, and a missing one is NaN
    origin: Origin

    def error(self, row: int, position: int, problem: str) -> InputError:
        name = self.columns[position].name
        return InputError(f"{self.origin.at(row)}, column {name!r}: {problem}")

    def column(self, position: int) -> Floats:
        return dense(self.values[:, [position]]).ravel()


def to_dataset(table: Table, layout: Layout, n_train: int | None, notes: list[str]) -> Dataset:
    paths, lines, first_file_rows, _ = table.origin
    limits.check_count(paths[0], len(lines) * len(layout.labels), limits.MAX_CELLS, "label values")
    targets = layout.expected or [_as_feature(table.columns[at]) for at in layout.features]
    features = _features(table, layout.features, targets)
    notes = notes + layout.notes
    if nominal := [column.name for column in targets if column.categories]:
        notes.append(f"nominal, so one-hot encoded: {listing(nominal)}")
    return Dataset(
        features,
        _labels(table, layout.labels),
        [table.columns[position].name for position in layout.labels],
        Schema(features.shape[1], tuple(targets)),
        first_file_rows if len(paths) > 1 else n_train,
        tuple(notes),
    )


def _truths(column: Column) -> list[float] | None:
    """What each category stands for, if they are all ways to say true or false."""
    words = [category.lower() for category in column.categories or ()]
    return [TRUTH[word] for word in words] if words and set(words) <= TRUTH.keys() else None


def _as_feature(column: Column) -> Column:
    return Column(column.name) if _truths(column) else column


def _features(table: Table, positions: list[int], targets: list[Column]) -> Matrix:
    if not sparse.issparse(table.values):
        cells = len(table.origin.lines) * sum(len(target.encoded_names) for target in targets)
        limits.check_count(table.origin.paths[0], cells, limits.MAX_CELLS, "feature values")

    def is_ready(pair: tuple[int, Column]) -> bool:
        source, target = table.columns[pair[0]], pair[1]
        is_number = source.categories is None or _truths(source) == [0, 1]
        return is_number and target.categories is None

    if not positions:  # the text is all that there is
        return np.empty((len(table.origin.lines), 0))
    pieces = []
    for ready, run in groupby(zip(positions, targets, strict=True), is_ready):
        if ready:
            pieces.append(_finite(table, [position for position, _ in run]))
        else:
            pieces += [_encoded(table, position, target) for position, target in run]
    if sparse.issparse(table.values):
        return canonical_csr(sparse.hstack(pieces))
    return np.ascontiguousarray(pieces[0] if len(pieces) == 1 else np.hstack(pieces))


def _finite(table: Table, positions: list[int]) -> Matrix:
    first, last = positions[0], positions[-1] + 1
    values = table.values[
        :, slice(first, last) if positions == [*range(first, last)] else positions
    ]
    if np.isinf(stored_values(values)).any():
        rows, places = (abs(values) == np.inf).nonzero()
        at = rows.argmin()
        raise table.error(rows[at], positions[places[at]], "the value is infinite.")
    return values


def _encoded(table: Table, position: int, target: Column) -> Matrix:
    """One nominal column as 0/1 features, through a matrix with a row for each category."""
    source, cells = table.columns[position], table.column(position)
    categories = source.categories or ()
    if target.categories is None:
        places = {
            word: [0] if TRUTH[word.lower()] else [] for word in categories if word.lower() in TRUTH
        }
    else:
        places = {word: [place] for place, word in enumerate(target.categories)}
    missing = np.isnan(cells)
    allowed = f"one of {listing(target.categories)}" if target.categories else "a number"
    if source.categories is None and not missing.all():
        raise table.error(int(missing.argmin()), position, f"the model expects {allowed}.")
    codes = np.where(missing, len(categories), cells).astype(np.intp)
    unknown = np.array([word not in places for word in categories] + [False])[codes]
    if unknown.any():
        found = categories[codes[unknown.argmax()]]
        raise table.error(
            int(unknown.argmax()), position, f"the model expects {allowed}, not {found!r}."
        )

    lookup = sparse.lil_matrix((len(categories) + 1, len(target.encoded_names)))
    for code, word in enumerate(categories):
        for place in places.get(word, []):
            lookup[code, place] = 1
    lookup[-1] = np.nan
    return in_form_of(table.values, lookup.tocsr()[codes])


def _labels(table: Table, positions: list[int]) -> Bools:
    labels = np.empty((len(table.origin.lines), len(positions)), bool)
    first_off: dict[float, tuple[int, int]] = {}
    for place, position in enumerate(positions):
        values = _label_values(table, position)
        labels[:, place] = values == 1
        for off in (0, -1):
            if (values == off).any():
                first_off.setdefault(off, (int(np.argmax(values == off)), position))
    if len(first_off) == 2:
        problem = "the labels mix -1 and 0, so one of them may mean unknown. Use only one."
        raise table.error(*max(first_off.values()), problem)
    return labels


def _label_values(table: Table, position: int) -> Floats:
    (name, categories), cells = table.columns[position], table.column(position)
    if np.isnan(cells).any():
        problem = "the label is missing. An unknown label cannot be counted as off."
        raise table.error(int(np.isnan(cells).argmax()), position, problem)
    values = cells
    if categories:
        meanings = np.array([LABEL_WORDS.get(word.lower(), np.nan) for word in categories])
        values = meanings[cells.astype(np.intp)]
    wrong = ~np.isin(values, (-1, 0, 1))
    if wrong.any():
        row = int(wrong.argmax())
        found = repr(categories[int(cells[row])]) if categories else f"{cells[row]:g}"
        raise table.error(row, position, f"{_BINARY}, not {found}.")
    if categories and np.isnan(meanings).any():
        raise InputError(
            f"{table.origin.paths[0]}: label {name!r} takes {listing(categories)}, but {_BINARY}."
        )
    return values
