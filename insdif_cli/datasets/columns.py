"""A file's feature columns, and their one-hot encoding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Matrix, canonical_csr, dense, in_form_of


class Column(NamedTuple):
    """A feature as the file has it. A nominal one is encoded as a feature for each category."""

    name: str
    categories: tuple[str, ...] | None = None

    @property
    def encoded_names(self) -> list[str]:
        if self.categories is None:
            return [self.name]
        return [f"{self.name}={category}" for category in self.categories]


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
        """Take the column at each position, and encode a nominal one by its target's categories.

        A category that the target lacks gives zeros, and a missing value gives NaN throughout.
        """
        pieces = [self.values[:, :0]]
        for is_numeric, run in groupby(targets, lambda pair: pair[1].categories is None):
            if is_numeric:
                pieces.append(self.values[:, [position for position, _ in run]])
            else:
                pieces += [self._indicators(position, target) for position, target in run]
        if sparse.issparse(self.values):
            return canonical_csr(sparse.hstack(pieces))
        return np.ascontiguousarray(np.hstack(pieces))

    def _indicators(self, position: int, target: Column) -> Matrix:
        """Look each cell up in a matrix with a row for each category, and a last for none."""
        assert self.columns
        categories = self.columns[position].categories or ()
        cells = self.column(position)
        places = {word: place for place, word in enumerate(target.categories or ())}
        lookup = sparse.lil_matrix((len(categories) + 1, len(places)))
        for code, word in enumerate(categories):
            if word in places:
                lookup[code, places[word]] = 1
        lookup[-1] = np.nan
        codes = np.where(np.isnan(cells), len(categories), cells).astype(np.intp)
        return in_form_of(self.values, lookup.tocsr()[codes])
