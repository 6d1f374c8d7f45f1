"""A data set in memory."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Indices, Labels, Matrix
from insdif_cli.datasets.columns import Column, Inputs
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.ties import label_sets_of
from insdif_cli.errors import InputError, counted, listing

_BY_ROW = (
    "values",
    "sparse_labels",
    "observed",
    "candidates",
    "texts",
    "times",
    "groups",
    "unsettled",
)


class Schema(NamedTuple):
    """What it takes to read another file's features the same way."""

    width: int  # once nominal columns are encoded
    columns: tuple[Column, ...] | None = None  # None where the file names none
    first_feature: int | None = None  # of a LibSVM file
    text_column: str | list[str] | None = None
    tags_column: str | None = None
    tags_separator: str | None = None
    sheet: str | None = None
    time_column: str | None = None
    group_column: str | None = None
    blank_labels: str | None = None


class LabelText(NamedTuple):
    name: str
    description: str = ""
    is_listed: bool = False  # in a `label_list`, so that it is a label even if no row has it


@dataclass(frozen=True, eq=False)
class Unsettled:
    """What no option has decided of a table, and so may be asked about. Indexing selects rows."""

    features: list[int] = field(default_factory=list)  # by their places
    others: dict[str, Any] = field(default_factory=dict)  # the cells of the columns not in use
    dates: dict[str, Any] = field(default_factory=dict)  # with NaT for a blank
    is_blank: Bools | None = None  # for each row, whether nothing at all is said of its tags
    may_have_groups: bool = False
    may_have_times: bool = False
    may_hold_tags: bool = False  # in its text
    given: dict[str, list[str]] = field(default_factory=dict)  # the lists that an answer adds to

    def __getitem__(self, rows: Any) -> "Unsettled":
        return replace(
            self,
            others={name: cells[rows] for name, cells in self.others.items()},
            dates={name: dates[rows] for name, dates in self.dates.items()},
            is_blank=None if self.is_blank is None else self.is_blank[rows],
        )


@dataclass(frozen=True, eq=False)
class Examples:
    """Inputs with their labels. Indexing selects rows."""

    inputs: Inputs
    labels: Labels
    observed: Bools | None = None  # which labels are known, if not all are. The others are off.
    unhidden: Bools | None = None  # by a study, whose hidden labels count as off after the fit
    times: Any = None  # dates or numbers, of which only the order counts
    groups: Indices | None = None  # rows with the same number stay on one side of a split
    copies: Indices | None = None  # a number for each set of copies, where they are kept together
    truth: Labels | None = None  # to test on, where `labels` are only candidates
    names: tuple[LabelText, ...] | None = None  # of the labels

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", _as_csr(self.labels))

    def __len__(self) -> int:
        return self.labels.shape[0]

    def __getitem__(self, rows: Any) -> "Examples":
        parts = {name: part for name, part in vars(self).items() if part is not None}
        names = parts.pop("names", None)
        return Examples(**{name: part[rows] for name, part in parts.items()}, names=names)

    @property
    def frequencies(self) -> Floats:
        """Each label's share of the rows in which it is known."""
        n_known = len(self) if self.observed is None else self.observed.sum(axis=0)
        return self.labels.getnnz(axis=0) / np.maximum(n_known, 1)

    @property
    def mask(self) -> Bools | None:
        """What a learner that takes `observed` is told."""
        if self.observed is None or self.unhidden is None:
            return self.unhidden if self.observed is None else self.observed
        return self.observed & self.unhidden


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples and their labels.

    Example:
        >>> from insdif_cli import load_dataset
        >>> data = load_dataset("yeast")
        >>> data.features.shape, data.labels.shape
        ((2417, 103), (2417, 14))

    Attributes:
        features: floats, shape (examples, features): an array, or CSR for a sparse file. A missing
            value is NaN, and a nominal column is one-hot encoded.
        labels: booleans, shape (examples, labels).
        sparse_labels: the same as CSR. With many labels, use this: the array may not fit in memory.
        observed: which labels are known, as booleans of that shape. None if all are.
        candidates: for partial labels, the candidates that a model is trained on, as CSR.
        feature_names, label_names: a name for each column of those.
        n_train: the number of training rows, which come first. None without a split.
        texts: with `text_column`, a string for each example. `features` has the other columns.
        notes: what the reader had to guess.
        name: the catalog's name, or the file's stem.
    """

    values: Matrix  # of the file's feature columns, as in `Inputs`
    sparse_labels: Labels  # a reader may give any matrix of booleans
    label_names: list[str]
    schema: Schema
    n_train: int | None = None
    notes: tuple[str, ...] = ()
    name: str = ""
    warnings: tuple[str, ...] = ()  # the notes that may mean a misleading result
    texts: Any = None
    kept: Any = None  # a frame of the columns that were asked for as they are written
    roles: dict[str, str] = field(default_factory=dict)  # of a table's columns, in their order
    times: Any = None
    groups: Indices | None = None
    origin: Origin | None = None
    unsettled: Unsettled | None = None  # None for a format that is never asked about
    umask: int = 0  # the permission bits that nothing made from its files may have
    observed: Bools | None = None
    label_list: dict[str, LabelText] = field(default_factory=dict)
    candidates: Labels | None = None
    train_on: str | None = None  # where its file has candidates
    n_with_candidates: int | None = None  # of the first rows, if the others have only the truth

    def __post_init__(self) -> None:
        object.__setattr__(self, "sparse_labels", _as_csr(self.sparse_labels))

    @cached_property
    def labels(self) -> Bools:
        return self.sparse_labels.toarray()

    @property
    def n_examples(self) -> int:
        return self.values.shape[0]

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.values, self.schema.columns, self.texts)

    @property
    def examples(self) -> Examples:
        names = tuple(self.label_list.get(name, LabelText(name)) for name in self.label_names)
        examples = Examples(
            self.inputs,
            self.sparse_labels,
            self.observed,
            times=self.times,
            groups=self.groups,
            names=names,
        )
        if self.candidates is None:
            return examples
        return replace(examples, labels=self.candidates, truth=self.sparse_labels)

    def _part(self, rows: slice | Indices) -> "Dataset":
        """The rows must rise."""
        by_row = {name: getattr(self, name) for name in _BY_ROW}
        parts = {name: part[rows] for name, part in by_row.items() if part is not None}
        origin = self.origin and self.origin.of_rows(np.arange(self.n_examples)[rows].tolist())
        return replace(self, **parts, n_train=None, origin=origin)

    @cached_property
    def features(self) -> Matrix:
        """No model is fitted on these, since their categories come from every row."""
        return self.inputs.one_hot()

    @property
    def n_label_sets(self) -> int:
        return len(set(label_sets_of(self.sparse_labels)))

    @property
    def feature_names(self) -> list[str]:
        if self.schema.columns is None:
            return numbered("feature", self.schema.width)
        return [name for column in self.schema.columns for name in column.encoded_names]

    def __repr__(self) -> str:
        shape = f"{self.n_examples} x {self.schema.width}"
        return f"<Dataset {self.name}: {shape} features, {len(self.label_names)} labels>"


def training_part(data: Dataset) -> Dataset:
    """It has no tag that only the test rows have, just as if they had not been read."""
    return with_used_tags(data._part(slice(data.n_train)))


def with_used_tags(data: Dataset) -> Dataset:
    """Drop the tags that no row has. A label that has a column of its own, or is listed, stays."""
    if not data.schema.tags_column or data.label_names == numbered("label", len(data.label_names)):
        return data
    if not data.sparse_labels.nnz:
        raise InputError(f"{data.name}: no training row has a tag.")
    is_listed = [name in data.label_list for name in data.label_names]
    used = np.flatnonzero(data.sparse_labels.getnnz(axis=0) + is_listed)
    observed = None if data.observed is None else data.observed[:, used]
    names = [data.label_names[at] for at in used]
    return replace(
        data, sparse_labels=data.sparse_labels[:, used], label_names=names, observed=observed
    )


def tested_part(data: Dataset) -> Dataset:
    return data._part(slice(data.n_train, None))


def without_rows(data: Dataset, is_left_out: Bools, why: str) -> Dataset:
    """Leave them out with a note, and keep any split where it was."""
    if not is_left_out.any():
        return data
    kept = np.flatnonzero(~is_left_out)
    n_train = int(np.searchsorted(kept, data.n_train)) if data.n_train else None
    note = f"left out {counted(int(is_left_out.sum()), 'row')} {why}"
    if not len(kept) or n_train in (0, len(kept)):
        source = listing(data.origin.paths) if data.origin else data.name or "The data"
        raise InputError(f"{source}: a file or part has no example, once we have {note}.")
    return replace(rows_of(data, kept), n_train=n_train, notes=(*data.notes, note))


def rows_of(data: Dataset, rows: Indices) -> Dataset:
    return data._part(rows)


def _as_csr(labels: Any) -> Labels:
    matrix = sparse.csr_matrix(labels, dtype=bool)
    matrix.sort_indices()
    return matrix


def numbered(word: str, count: int) -> list[str]:
    return [f"{word}{number}" for number in range(1, count + 1)]


def time_span(times: Any) -> str:
    ends = np.array([times.min(), times.max()])
    if times.dtype.kind == "M":
        return " to ".join(np.datetime_as_string(ends, "D"))
    return " to ".join(f"{end:.15g}" for end in ends)
