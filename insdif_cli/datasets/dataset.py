"""A data set in memory."""

from dataclasses import dataclass
from typing import NamedTuple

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


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples and their labels.

    Attributes:
        features: floats, shape (examples, features): an array, or CSR for a sparse file. A missing
            value is NaN.
        labels: booleans, shape (examples, labels).
        feature_names, label_names: a name for each column of those.
        n_train: the number of training rows, which come first. None without a split.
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
