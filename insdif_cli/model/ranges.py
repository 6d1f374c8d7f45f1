"""Where the training rows' values lie, so that a column in other units does not pass unnoticed."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from insdif_cli.arrays import Floats, Indices, dense, row_blocks
from insdif_cli.datasets.columns import AMOUNT, Column, Inputs
from insdif_cli.errors import counted
from insdif_cli.model.features.categories import Categories

_MOST_FEATURES = 2000  # A wider table is of words or the like, whose counts have no usual range.
_SAMPLE = 10_000  # rows
_TAIL = 0.01  # of the values at each end, which may be mistakes or marks such as -999
_FAR_SHARE = 0.1  # of the new rows
_FALSE_ALARMS = 0.001  # the chance of one, over all columns, on rows like those of training
_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Ranges:
    """A value is far out if it lies further from the usual range than that range is wide."""

    features: Indices  # of the encoded table: the numbers, and one for each column of categories
    lows: Floats
    highs: Floats
    shares: Floats  # of the training rows that are far out and that are blank, 2 x features

    @classmethod
    def fit(cls, categories: Categories, inputs: Inputs) -> Self | None:
        features = np.arange(inputs.values.shape[1])
        if categories.columns:
            features = np.array(list(_names_of(categories.columns)), int)
        if not 0 < len(features) <= _MOST_FEATURES:
            return None
        rows = np.random.default_rng(0).permutation(inputs.values.shape[0])[:_SAMPLE]
        values = dense(categories.encode(inputs[rows])[:, features])
        with warnings.catch_warnings(action="ignore"):  # of a column that is blank throughout
            lows, highs = np.nanquantile(values, [_TAIL, 1 - _TAIL], axis=0)
        # One more of each, since a share of 0 would take the first such row for proof.
        shares = (_far_and_blank(values, lows, highs) + 1) / (len(rows) + 2)
        return cls(features, lows, highs, shares)

    def counts_in(self, categories: Categories, inputs: Inputs) -> Indices:
        """Count the rows that are far out and those that are blank, 2 x features."""
        encoded = categories.encode(inputs)
        counts = np.zeros(self.shares.shape, int)
        for rows in row_blocks(encoded.shape[0], len(self.features)):
            counts += _far_and_blank(dense(encoded[rows][:, self.features]), self.lows, self.highs)
        return counts

    def warnings(self, categories: Categories, counts: Indices, n_rows: int) -> Iterator[str]:
        shares = counts / max(n_rows, 1)
        chances = special.bdtrc(counts - 1, n_rows, self.shares)
        is_unlike = chances < _FALSE_ALARMS / counts.size
        is_unlike[0] &= shares[0] >= np.maximum(_FAR_SHARE, 3 * self.shares[0])
        is_unlike[1] &= (shares[1] > 0.5) & (shares[1] > 2 * self.shares[1])
        unlike = np.argwhere(is_unlike)
        names = _names_of(categories.columns or ()) if len(unlike) else {}
        for is_blank, at in unlike[:_MOST_NAMED]:
            name = names.get(self.features[at], f"feature{self.features[at] + 1}")
            rows = f"{counts[is_blank, at]:,} of {counted(n_rows, 'row')}"
            if is_blank:
                yield f"{name!r} is blank in {rows}, against {self.shares[1, at]:.0%} in training."
            else:
                yield (
                    f"in {rows}, {name!r} lies far outside its usual values in training, "
                    f"{self.lows[at]:.4g} to {self.highs[at]:.4g}. Is it in other units?"
                )
        if n_more := len(np.setdiff1d(unlike[_MOST_NAMED:, 1], unlike[:_MOST_NAMED, 1])):
            yield f"there are far-out or blank values in {counted(n_more, 'more column')}."


def _far_and_blank(values: Floats, lows: Floats, highs: Floats) -> Indices:
    """A column that hardly varied has no width to go by."""
    widths = np.where(highs > lows, highs - lows, np.inf)
    is_far = (values < lows - widths) | (values > highs + widths)
    return np.array([is_far.sum(axis=0), np.isnan(values).sum(axis=0)])


def _names_of(columns: tuple[Column, ...]) -> dict[int, str]:
    """Return the features that are watched. A blank category leaves all of its features blank."""
    names: dict[int, str] = {}
    start = 0
    for column in columns:
        encoded = column.encoded_names
        if column.kind == AMOUNT:
            names |= dict(enumerate(encoded, start))
        elif encoded and not column.kind:
            names[start] = column.name
        start += len(encoded)
    return names
