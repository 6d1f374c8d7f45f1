"""Nominal columns as one feature for each category that the training rows have."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from insdif_cli.arrays import Bools, Matrix
from insdif_cli.datasets.columns import Column, Inputs
from insdif_cli.datasets.formats.tabular.layout import match_by_name
from insdif_cli.errors import InputError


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
        """Count the rows with a category that is none of the known ones: by column, and as ""."""
        if None in (inputs.columns, self.columns) or not any(
            c.categories for c in self.columns or ()
        ):
            return Counter()
        names = [name for column in self.columns or () for name in column.encoded_names]
        known = set(names if self.is_seen is None else compress(names, self.is_seen))
        rows = {}
        for position, target in self._targets(inputs):
            found = Column(target.name, (inputs.columns or ())[position].categories)
            if found.categories:
                codes = [at for at, name in enumerate(found.encoded_names) if name not in known]
                rows[target.name] = np.isin(inputs.column(position), codes)
        rows[""] = np.any(list(rows.values()), axis=0)
        return +Counter({name: int(np.sum(is_unseen)) for name, is_unseen in rows.items()})

    def _targets(self, inputs: Inputs) -> list[tuple[int, Column]]:
        assert inputs.columns is not None and self.columns is not None
        names = [column.name for column in inputs.columns]
        targets = list(
            zip(*match_by_name("The input", names, self.columns, "the model"), strict=True)
        )
        for position, (name, categories) in targets:
            if (categories is None) != (inputs.columns[position].categories is None):
                kind = "numbers" if categories is None else "categories"
                raise InputError(f"The model expects {kind} in the column {name!r}.")
        return targets
