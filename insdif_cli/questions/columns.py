"""The columns that may be doubted, and the cheap tests of how they go with the tags."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, Labels, dense
from insdif_cli.datasets.columns import AMOUNT, LIST, Column
from insdif_cli.datasets.copies.sets import sizes_of
from insdif_cli.datasets.dataset import Dataset, Unsettled
from insdif_cli.datasets.formats.tabular.cells import CellReader, UnusableError
from insdif_cli.datasets.formats.tabular.frames import as_text
from insdif_cli.datasets.formats.tabular.with_parts import read_named
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.ties import label_sets_of, tie
from insdif_cli.errors import InputError

_MOST_PAIRS = 5000
_LEAST_GROUPS = 20  # so that the largest is at most a twentieth of the rows
_UNIX_SECONDS = 9e8, 2.2e9
_LEAST_STEPS = 10
_MOSTLY = 0.9


class Pairs:
    """Pairs of a table's rows. Equal values are shuffled, since the file may be sorted by tag."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self._shuffled = np.random.default_rng(0).permutation(labels.shape[0])

    def in_order_of(self, keys: Any) -> Indices:
        """Pair each row that has a key with the next in their order, as 2 x pairs."""
        rows = self._shuffled[~np.isnan(keys[self._shuffled])]
        order = rows[np.argsort(keys[rows], stable=True)]
        return np.array([order[:-1], order[1:]])

    def with_equal(self, keys: Any) -> Indices:
        pairs = self.in_order_of(keys)
        return pairs[:, keys[pairs[0]] == keys[pairs[1]]]

    @cached_property
    def with_equal_tags(self) -> Indices:
        return _some_of(self.with_equal(label_sets_of(self.labels)))

    @cached_property
    def at_random(self) -> Indices:
        """Random pairs of the rows that share their tags with another."""
        rows = np.random.default_rng(1).permutation(np.unique(self.with_equal_tags))
        return np.array([rows[:-1], rows[1:]])

    def tie_of(self, pairs: Indices) -> float:
        return tie(self.labels, *_some_of(pairs))


def _some_of(pairs: Indices) -> Indices:
    return pairs[:, :: 1 + pairs.shape[1] // _MOST_PAIRS]


@dataclass(frozen=True, eq=False)
class Cells:
    """One column."""

    name: str
    keys: Floats  # its numbers, or else a code for each value. A blank is NaN.
    is_numeric: bool
    feature: int | None = None  # its place among the features, if it is one
    may_be_names: bool = True  # as a list or a fraction cannot be

    @cached_property
    def sets(self) -> Indices:
        """A number for each value, and for each blank."""
        codes, values = pd.factorize(self.keys)
        return np.where(codes < 0, len(values) + np.arange(len(codes)), codes)

    @cached_property
    def _gaps(self) -> Floats:
        return np.diff(np.sort(self.keys[~np.isnan(self.keys)]))

    @property
    def n_values(self) -> int:
        return 1 + int(np.count_nonzero(self._gaps))

    def tie_as_groups(self, pairs: Pairs) -> float:
        """Return 0 unless half the rows are in small groups."""
        if not self.may_be_names or self.n_values < _LEAST_GROUPS // 2:
            return 0
        sizes = sizes_of(self.sets)
        is_grouped = (sizes > 1) & (sizes * _LEAST_GROUPS <= len(sizes))
        if is_grouped.mean() < 0.5:
            return 0
        neighbours = pairs.in_order_of(np.where(is_grouped, self.keys, np.nan))
        is_within = np.equal(*self.keys[neighbours])
        # A measurement ties the rows of one value, but those of the next value almost as much.
        between = pairs.tie_of(neighbours[:, ~is_within]) if self.is_numeric else 0
        return pairs.tie_of(neighbours[:, is_within]) - max(between, 0)

    def variation_within_tags(self, pairs: Pairs) -> float:
        """Return how often rows with equal tags differ in it, against how often random rows do."""
        keys = np.nan_to_num(self.keys, nan=np.inf)
        if pairs.with_equal_tags.shape[1] < _LEAST_STEPS:
            return 1
        at_random = np.not_equal(*keys[pairs.at_random]).mean()
        return np.not_equal(*keys[pairs.with_equal_tags]).mean() / at_random if at_random else 1

    def tie_of_equals(self, pairs: Pairs) -> float:
        return pairs.tie_of(pairs.with_equal(np.nan_to_num(self.keys, nan=np.inf)))

    @property
    def holds_unix_times(self) -> bool:
        if not self._is_mostly_distinct:
            return False
        low, high = _UNIX_SECONDS
        least, most = np.nanmin(self.keys), np.nanmax(self.keys)
        return any(low * unit <= least and most <= high * unit for unit in (1, 1000))

    @property
    def may_count(self) -> bool:
        """Whether it may be a counter or a time."""
        if not self._is_mostly_distinct:
            return False
        steps = np.diff(self.keys[~np.isnan(self.keys)])
        is_in_order = (steps >= 0).all() or (steps <= 0).all()
        return bool(is_in_order or self.holds_unix_times or self._avoids_repeats)

    @property
    def _is_mostly_distinct(self) -> bool:
        return self.is_numeric and self.n_values >= _MOSTLY * len(self.keys)

    @property
    def _avoids_repeats(self) -> bool:
        """Whole numbers that are drawn at random are equal half as often as they are one apart."""
        gaps = self._gaps
        if (gaps % 1).any() or gaps.max() > 2**53:
            return False
        n_steps = np.count_nonzero(gaps == np.gcd.reduce(gaps.astype(np.int64)))
        return bool(n_steps >= _LEAST_STEPS and np.count_nonzero(gaps == 0) < n_steps / 2 / 3)


def columns_of(data: Dataset, unsettled: Unsettled) -> Iterator[Cells]:
    columns = data.schema.columns or tuple(map(Column, data.feature_names))
    values = data.values.tocsc() if sparse.issparse(data.values) else data.values
    for at in unsettled.features:
        yield _of_column(columns[at], dense(values[:, [at]]).ravel(), at)
    for name, cells in unsettled.others.items():
        assert data.origin
        yield _of_unused(name, pd.Series(cells).infer_objects(), data.origin)


def _of_unused(name: str, cells: pd.Series, origin: Origin) -> Cells:
    """Read it as a feature would be. Whatever cannot be one may still name the rows' groups."""
    try:
        column, keys = read_named(CellReader(origin, ""), name, cells, origin)
    except (UnusableError, InputError):
        codes, _ = pd.factorize(pd.Series([as_text(cell) or None for cell in cells], dtype=object))
        return Cells(name, np.where(codes < 0, np.nan, codes), False)
    return _of_column(column, keys, None)


def _of_column(column: Column, keys: Floats, feature: int | None) -> Cells:
    if column.categories is None:
        return _of_numbers(column.name, keys, feature)
    if column.kind != AMOUNT:
        # A list that is a feature may list the tags. Any other may be such as a film's directors.
        may_be_names = column.kind != LIST or feature is None
        return Cells(column.name, keys, False, feature, may_be_names)
    amounts = [next(iter(column.values_in(each).items())) for each in column.categories]
    numbers: Any = [number for _, number in amounts]
    if column.parts[1:]:  # amounts in different units are no neighbours
        numbers = np.argsort(sorted(range(len(amounts)), key=amounts.__getitem__))
    places = np.nan_to_num(keys, nan=-1).astype(np.intp)
    return _of_numbers(column.name, np.append(numbers, np.nan)[places], feature)


def _of_numbers(name: str, numbers: Floats, feature: int | None) -> Cells:
    return Cells(name, numbers, True, feature, may_be_names=not (numbers % 1 > 0).any())
