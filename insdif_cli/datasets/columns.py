"""A file's feature columns, and their encoding as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Matrix, canonical_csr, dense, in_form_of
from insdif_cli.errors import listing

# The kinds of column whose cells have parts. A cell is held as one of the column's categories: a
# list's items with a line break between them, or an amount's unit, a line break and its number.
LIST = "list"
NAMES = "category of many values"
AMOUNT = "amount"
_MOST_DENSE_PARTS = 1000


class Column(NamedTuple):
    """A feature as the file has it. A nominal one is encoded as a feature for each of its parts."""

    name: str
    categories: tuple[str, ...] | None = None
    kind: str | None = None  # None for plain numbers and categories
    mark: str | None = None  # what separates a list's items, or an amount's decimals
    has_folded_units: bool = False  # as up to model format 6, where a K was a unit and mW was MW

    @property
    def parts(self) -> Sequence[str]:
        """Its categories, the items of its lists, or the units of its amounts."""
        if not self.kind:
            return self.categories or ()
        return sorted({part for cell in self.categories or () for part in self.values_in(cell)})

    def values_in(self, category: str) -> dict[str, float]:
        """Return the value that a cell gives each of its parts."""
        if self.kind == AMOUNT:
            unit, _, number = category.partition("\n")
            return {unit: float(number or "nan")}
        return dict.fromkeys(category.split("\n") if self.kind else [category], 1.0)

    @property
    def description(self) -> str:
        if self.kind == AMOUNT:
            units = listing(filter(None, self.parts))
            return f"an amount, in {units}" if units else "an amount"
        return f"a {self.kind or ('number' if self.categories is None else 'category')}"

    @property
    def encoded_names(self) -> list[str]:
        if self.categories is None:
            return [self.name]
        if self.kind == AMOUNT:
            return [f"{self.name} ({unit or 'no unit'})" for unit in self.parts]
        return [f"{self.name}={part}" for part in self.parts]


def encoded_width(columns: Sequence[Column]) -> int:
    return sum(1 if column.categories is None else len(column.parts) for column in columns)


@dataclass(frozen=True, eq=False)
class Inputs:
    """What a model learns from, before anything is fitted to it. Indexing selects rows."""

    values: Matrix  # a nominal value is the index of its category, and a missing one is NaN
    columns: tuple[Column, ...] | None = None  # None where the file names none
    texts: Any = None  # an array of strings, where there is a text column

    def __getitem__(self, rows: Any) -> "Inputs":
        texts = None if self.texts is None else self.texts[rows]
        return replace(self, values=self.values[rows], texts=texts)

    def column(self, position: int) -> Floats:
        return dense(self.values[:, [position]]).ravel()

    def one_hot(self) -> Matrix:
        """Encode each nominal column by its own categories."""
        if not any(column.categories is not None for column in self.columns or ()):
            return self.values
        return self.encoded_as(list(enumerate(self.columns or ())))

    def encoded_as(self, targets: Sequence[tuple[int, Column]]) -> Matrix:
        """Take the column at each position, and encode a nominal one by its target's parts.

        A part that the target lacks gives zeros. A missing category gives NaN throughout, and an
        amount is NaN in every unit but its own.
        """
        pieces = [self.values[:, :0]]
        for is_numeric, run in groupby(targets, lambda pair: pair[1].categories is None):
            if is_numeric:
                pieces.append(self.values[:, [position for position, _ in run]])
            else:
                pieces += [self.encoded_column(position, target) for position, target in run]
        n_parts = encoded_width([target for _, target in targets if target.kind])
        if sparse.issparse(self.values) or n_parts > _MOST_DENSE_PARTS:
            return canonical_csr(sparse.hstack(list(map(sparse.csr_matrix, pieces))))
        return np.ascontiguousarray(np.hstack([in_form_of(self.values, each) for each in pieces]))

    def encoded_column(self, position: int, target: Column) -> sparse.csr_matrix:
        """Look each cell up in a matrix with a row for each category that occurs."""
        assert self.columns
        column = self.columns[position]
        categories = column.categories or ()
        cells = np.nan_to_num(self.column(position), nan=-1).astype(np.intp)
        codes, rows = np.unique(cells, return_inverse=True)
        places = {part: place for place, part in enumerate(target.parts)}
        unknown = dict.fromkeys(places, np.nan) if target.kind in (None, AMOUNT) else {}
        lookup = sparse.lil_matrix((len(codes), len(places)))
        for row, code in enumerate(codes):
            values = unknown if code < 0 else column.values_in(categories[code])
            if target.kind == AMOUNT:
                values = unknown | values
            known = sorted(places.keys() & values.keys(), key=places.__getitem__)
            lookup.rows[row] = [places[part] for part in known]
            lookup.data[row] = [values[part] for part in known]
        return lookup.tocsr()[rows]
