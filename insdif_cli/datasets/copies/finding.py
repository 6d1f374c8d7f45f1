"""The copies among some examples, and the sets of rows that a split must not divide."""

from dataclasses import replace
from typing import Literal, NamedTuple

import joblib
import numpy as np

from insdif_cli.arrays import Indices, Split, only_where
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.copies import nearby, tables, texts
from insdif_cli.datasets.copies.sets import linked, numbered_by_first_row, sets_of_equal, sizes_of
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.hashing import text_keys

# Which copies inner folds keep together. A catalog set in `run` has the field's own folds, in which
# only equal texts are held out together, and only for calibration and the ridges on text.
CopyRule = Literal["all", "catalog", "none"]
_LARGEST_FUSED_SHARE = 0.2  # of the rows
_MOST_REMEMBERED = 100
_searched: dict[str, Indices] = {}


class Repeats(NamedTuple):
    """Each row's set, numbered by its first row."""

    equal: Indices  # with stock phrases, and with rows that recur by nature
    copies: Indices

    @classmethod
    def among(cls, inputs: Inputs) -> "Repeats":
        if inputs.texts is not None:
            return cls(*texts.equal_and_copies(inputs.texts))
        equal = tables.equal_rows(inputs.values)
        copies = tables.copies_among(inputs.values, equal)
        return cls(equal, nearby.with_jittered(inputs, equal, copies))

    def share_trained_on(self, splits: list[Split]) -> float:
        """Return the share of the test rows that equal a training row, or are a copy of one."""
        if not any(n_with_a_copy(sets) for sets in self):
            return 0.0
        n_seen = 0
        for split in splits:
            equal, copied = (np.isin(sets[split.test], sets[split.train]) for sets in self)
            n_seen += int(np.count_nonzero(equal | copied))
        return float(n_seen / sum(len(split.test) for split in splits))


def copies_among(inputs: Inputs) -> Indices:
    """A worker's trials of one split have the same training rows, so they share one search."""
    learnt_from = (
        (inputs.values, inputs.columns) if inputs.texts is None else text_keys(inputs.texts)
    )
    key = joblib.hash(learnt_from, coerce_mmap=True)
    if key not in _searched:
        if len(_searched) == _MOST_REMEMBERED:
            _searched.clear()
        _searched[key] = Repeats.among(inputs).copies
    return _searched[key]


def n_with_a_copy(copies: Indices | None) -> int:
    return 0 if copies is None else int(np.count_nonzero(sizes_of(copies) > 1))


def n_disagreeing(examples: Examples) -> int:
    """Count the rows that have a copy with other labels."""
    if examples.copies is None:
        return 0
    firsts = numbered_by_first_row(examples.copies)
    cells = examples.labels != examples.labels[firsts]
    if examples.observed is not None:
        cells = only_where(cells, examples.observed & examples.observed[firsts])
    differs = cells.getnnz(axis=1) > 0
    return int(np.count_nonzero(np.isin(firsts, firsts[differs])))


def with_copies(examples: Examples, copies: Indices) -> Examples:
    """Examples that have no copy stay as they are, and so do their splits."""
    return replace(examples, copies=copies) if n_with_a_copy(copies) else examples


def kept_together(examples: Examples, copies: Indices) -> Examples:
    """Add the copies. Sliding windows become groups too, unless times or groups order the rows."""
    if examples.times is None and examples.groups is None:
        stretches = nearby.stretches_of_windows(examples.inputs, examples.labels)
        examples = replace(examples, groups=stretches)
    return with_copies(examples, copies)


def with_equal_texts(examples: Examples) -> Examples:
    if examples.inputs.texts is None:
        return examples
    return with_copies(examples, sets_of_equal(examples.inputs.texts))


def units_of(examples: Examples) -> Indices | None:
    """Return the sets of rows that stay on one side: the groups, joined wherever they share a copy.

    Many shared copies can chain most groups into one, which would leave nothing to split. The
    groups then stay apart, and each split leaves out the test rows whose copy it trains on.
    """
    groups = examples.groups
    copies = examples.copies
    if groups is None or copies is None:
        return copies if groups is None else groups
    fused = linked(groups, np.arange(len(groups)), numbered_by_first_row(copies))
    largest = max(2 * sizes_of(groups).max(), _LARGEST_FUSED_SHARE * len(groups))
    is_divisible = sizes_of(fused).max() <= min(largest, len(groups) - 1)
    return fused if is_divisible else groups


def divides_copies(units: Indices, copies: Indices | None) -> bool:
    return copies is not None and bool((units != units[numbered_by_first_row(copies)]).any())
