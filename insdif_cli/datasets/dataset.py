"""A data set in memory."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from insdif_cli.arrays import Bools, Matrix


class Column(NamedTuple):
    """A feature as the file has it. A nominal one becomes one feature per category."""

    name: str
    categories: tuple[str, ...] | None = None

    @property
    def encoded_names(self) -> list[str]:
        if self.categories is None:
            return [self.name]
        return [f"{self.name}={category}" for category in self.categories]


class Schema(NamedTuple):
    """What it takes to read another file's features the same way."""

    width: int
    columns: tuple[Column, ...] | None = None  # None where the file names none
    first_feature: int | None = None  # of a LibSVM file
    text_column: str | None = None
    tags_column: str | None = None
    tags_separator: str | None = None
    # What to read besides, this once:
    kept: tuple[str, ...] = ()  # columns to copy through
    label_names: tuple[str, ...] = ()


def needs_labels(expected: Schema | None) -> bool:
    return not expected or bool(expected.label_names)


@dataclass(frozen=True, eq=False)
class WithText:
    """Features whose text is not yet numbers, since each training split has its own words."""

    numbers: Matrix
    texts: Any

    def __getitem__(self, rows: Any) -> "WithText":
        return WithText(self.numbers[rows], self.texts[rows])


Inputs = Matrix | WithText


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples and their labels.

    Attributes:
        features: floats, shape (examples, features): an array, or CSR for a sparse file. A missing
            value is NaN.
        labels: booleans, shape (examples, labels).
        feature_names, label_names: a name for each column of those.
        n_train: the number of training rows, which come first. None without a split.
        texts: with `text_column`, a string for each example. `features` has the other columns.
        notes: what the reader had to guess.
        name: the catalog's name, or the file's stem.
    """

    features: Matrix
    labels: Bools
    label_names: list[str]
    schema: Schema
    n_train: int | None = None
    notes: tuple[str, ...] = ()
    name: str = ""
    warnings: tuple[str, ...] = ()  # the notes that may mean a misleading result
    texts: Any = None
    kept: Any = None  # a frame of the columns that a schema asked to keep

    @property
    def inputs(self) -> Inputs:
        return self.features if self.texts is None else WithText(self.features, self.texts)

    @property
    def n_label_sets(self) -> int:
        return len(set(map(bytes, np.packbits(self.labels, axis=1))))

    @property
    def feature_names(self) -> list[str]:
        if self.schema.columns is None:
            return numbered("feature", self.schema.width)
        return [name for column in self.schema.columns for name in column.encoded_names]

    def __repr__(self) -> str:
        rows, width = self.features.shape
        return f"<Dataset {self.name}: {rows} x {width} features, {len(self.label_names)} labels>"


def numbered(word: str, count: int) -> list[str]:
    return [f"{word}{number}" for number in range(1, count + 1)]
