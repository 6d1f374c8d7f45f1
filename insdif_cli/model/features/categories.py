"""Nominal columns as one feature for each category that the training rows have."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from insdif_cli.arrays import Bools, Matrix
from insdif_cli.datasets.columns import Column, Inputs
from insdif_cli.datasets.formats.tabular.layout import match_by_name
from insdif_cli.errors import InputError, counted, listing

ANY = ""


@dataclass(frozen=True, eq=False)
class Categories:
    """A matrix without names has a feature for each category of the training file, seen or not."""

    columns: tuple[Column, ...] | None  # of the training file
    is_seen: Bools | None = None  # of each encoded feature. None if all are.

    @classmethod
    def fit(cls, inputs: Inputs) -> Self:
        if not any(column.categories for column in inputs.columns or ()):
            return cls(inputs.columns)
        parts = [
            np.isin(range(len(categories)), inputs.column(at)) if categories else [True]
            for at, (_, categories) in enumerate(inputs.columns or ())
        ]
        is_seen = np.concatenate(parts)
        return cls(inputs.columns, None if is_seen.all() else is_seen)

    def transform(self, inputs: Inputs) -> Matrix:
        encoded = self.encode(inputs)
        return encoded if self.is_seen is None else encoded[:, np.flatnonzero(self.is_seen)]

    def encode(self, inputs: Inputs) -> Matrix:
        """Encode the inputs as the training file would be. Names match where both have them."""
        if inputs.columns == self.columns or None in (inputs.columns, self.columns):
            return inputs.one_hot()
        return inputs.encoded_as(self._targets(inputs))

    def count_unseen(self, inputs: Inputs) -> Counter[str]:
        """Count the rows of each unknown category, as `column=category`, and of any as ANY."""
        if inputs.columns is None or not any(each.categories for each in self.columns or ()):
            return Counter()
        names = [name for column in self.columns or () for name in column.encoded_names]
        known = set(names if self.is_seen is None else compress(names, self.is_seen))
        counts = Counter[str]()
        has_unseen = np.zeros(inputs.values.shape[0], bool)
        for position, target in self._targets(inputs):
            if categories := inputs.columns[position].categories:
                found, cells = (
                    Column(target.name, categories).encoded_names,
                    inputs.column(position),
                )
                is_unseen = np.isin(
                    cells, [at for at, name in enumerate(found) if name not in known]
                )
                counts.update(found[int(code)] for code in cells[is_unseen])
                has_unseen |= is_unseen
        return counts + Counter({ANY: int(has_unseen.sum())})

    def _targets(self, inputs: Inputs) -> list[tuple[int, Column]]:
        assert inputs.columns is not None and self.columns is not None
        names = [column.name for column in inputs.columns]
        targets = list(zip(*match_by_name("The input", names, self.columns), strict=True))
        for position, (name, categories) in targets:
            if (categories is None) != (inputs.columns[position].categories is None):
                kind = "numbers" if categories is None else "categories"
                raise InputError(f"The model expects {kind} in the column {name!r}.")
        return targets


def unseen_note(counts: Counter[str]) -> str:
    which = listing(f"{name} ({count:,})" for name, count in counts.most_common() if name != ANY)
    return (
        f"{counted(counts[ANY], 'row')} with a category that the model has not seen, which counts "
        f"as none of the known ones: {which}."
    )
