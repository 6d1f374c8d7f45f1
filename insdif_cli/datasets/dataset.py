"""A data set in memory, and the options that say how to read one."""

from dataclasses import dataclass, fields
from numbers import Integral
from typing import Literal, NamedTuple

from insdif_cli.arrays import Bools, Matrix
from insdif_cli.errors import InputError, listing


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
        features: a float array, or a CSR matrix for a sparse file, examples x features.
            A missing value is NaN.
        labels: booleans, examples x labels.
        n_train: the number of training rows, which come first. None without a split.
        notes: what the reader had to guess.
    """

    features: Matrix
    labels: Bools
    label_names: list[str]
    schema: Schema
    n_train: int | None = None
    notes: tuple[str, ...] = ()
    name: str = ""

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


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot say for itself. docs/data.md describes each option."""

    label_count: int | None = None
    label_location: Literal["start", "end"] | None = None
    label_names: list[str] | None = None
    ignore_columns: list[str] | None = None
    features_variable: str | None = None
    labels_variable: str | None = None
    first_feature: int | None = None
    first_label: int | None = None

    def __post_init__(self) -> None:
        count = self.label_count
        if count is not None and not (isinstance(count, Integral) and count >= 1):
            raise InputError(f"label_count must be a whole number from 1, not {count!r}.")
        if self.label_location not in (None, "start", "end"):
            raise InputError(f"label_location must be start or end, not {self.label_location!r}.")
        if self.label_location and count is None:
            raise InputError("label_location needs label_count.")
        if count and self.label_names:
            raise InputError("Give label_count or label_names, not both.")
        for name in ("first_feature", "first_label"):
            if getattr(self, name) not in (None, 0, 1):
                raise InputError(f"{name} must be 0 or 1, not {getattr(self, name)!r}.")

    def allow_only(self, allowed: tuple[str, ...], source: str) -> None:
        for name in (field.name for field in fields(self)):
            if getattr(self, name) is not None and name not in allowed:
                raise InputError(f"{name} does not apply to {source}. It takes {listing(allowed)}.")
