"""Nominal columns as one feature for each category that the training rows have."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from insdif_cli.arrays import Bools, Indices, Matrix
from insdif_cli.datasets.columns import AMOUNT, Column, Inputs
from insdif_cli.datasets.formats.tabular.layout import match_by_name
from insdif_cli.errors import InputError, counted, listing

ANY = ""


@dataclass(frozen=True, eq=False)
class Categories:
    """A matrix without names has a feature for each category of the training file, seen or not."""

    columns: tuple[Column, ...] | None  # of the training file, but with no row's list or amount
    is_seen: Bools | None = None  # of each encoded feature. None if all are.

    @classmethod
    def fit(cls, inputs: Inputs) -> Self:
        if all(column.categories is None for column in inputs.columns or ()):
            return cls(inputs.columns)
        columns = []
        seen: list[bool] = []
        for at, column in enumerate(inputs.columns or ()):
            if column.kind:
                column = column._replace(categories=_recurring_parts(inputs, at, column))
                seen += [True] * len(column.parts)
            elif column.categories:
                seen += np.isin(range(len(column.categories)), inputs.column(at)).tolist()
            else:
                seen.append(True)
            columns.append(column)
        return cls(tuple(columns), None if all(seen) else np.array(seen))

    def owners(self) -> tuple[Indices, Bools]:
        """Return the column that each output comes from, and whether it is a number."""
        columns = self.columns or ()
        owners = np.repeat(np.arange(len(columns)), [len(each.encoded_names) for each in columns])
        owners = owners if self.is_seen is None else owners[self.is_seen]
        is_number = [each.categories is None or each.kind == AMOUNT for each in columns]
        return owners, np.array(is_number, bool)[owners]

    def transform(self, inputs: Inputs) -> Matrix:
        encoded = self.encode(inputs)
        return encoded if self.is_seen is None else encoded[:, np.flatnonzero(self.is_seen)]

    def encode(self, inputs: Inputs) -> Matrix:
        """Encode the inputs as the training file would be. Names match where both have them."""
        if inputs.columns == self.columns or None in (inputs.columns, self.columns):
            return inputs.one_hot()
        return inputs.encoded_as(self._targets(inputs))

    def count_unseen(self, inputs: Inputs) -> Counter[str]:
        """Count the rows of each unknown category or unit, by its encoded name, and of any as ANY.

        New items of lists, and new names among very many, are to be expected.
        """
        if inputs.columns is None or not any(each.categories for each in self.columns or ()):
            return Counter()
        names = [name for column in self.columns or () for name in column.encoded_names]
        known = set(names if self.is_seen is None else compress(names, self.is_seen))
        counts = Counter[str]()
        has_unseen = np.zeros(inputs.values.shape[0], bool)
        for position, target in self._targets(inputs):
            categories = inputs.columns[position].categories
            if categories and target.kind in (None, AMOUNT):
                found = [target._replace(categories=(c,)).encoded_names[0] for c in categories]
                cells = inputs.column(position)
                unseen = [at for at, name in enumerate(found) if name not in known]
                is_unseen = np.isin(cells, unseen)
                counts.update(found[int(code)] for code in cells[is_unseen])
                has_unseen |= is_unseen
        return counts + Counter({ANY: int(has_unseen.sum())})

    def _targets(self, inputs: Inputs) -> list[tuple[int, Column]]:
        assert inputs.columns is not None and self.columns is not None
        names = [column.name for column in inputs.columns]
        targets = list(zip(*match_by_name("The input", names, self.columns), strict=True))
        for position, target in targets:
            found = inputs.columns[position]
            if (target.categories is None, target.kind) != (found.categories is None, found.kind):
                kind = "numbers" if target.categories is None else "categories"
                kind = target.description if target.kind else kind
                raise InputError(f"The model expects {kind} in the column {target.name!r}.")
        return targets


def _recurring_parts(inputs: Inputs, position: int, column: Column) -> tuple[str, ...]:
    """Return the items, or the units, that at least two rows have."""
    encoded = inputs.encoded_column(position, column)
    counts = np.bincount(encoded.indices[~np.isnan(encoded.data)], minlength=encoded.shape[1])
    return tuple(compress(column.parts, counts > 1))


def unseen_note(counts: Counter[str]) -> str:
    which = listing(f"{name} ({count:,})" for name, count in counts.most_common() if name != ANY)
    return (
        f"{counted(counts[ANY], 'row')} with a category that the model has not seen, which counts "
        f"as none of the known ones: {which}."
    )
