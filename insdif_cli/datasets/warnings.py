"""Signs that a data set, though readable, would give misleading results."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from insdif_cli.arrays import dense
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.hashing import example_keys

_LEAST_COUNTED = 6  # fewer whole numbers may be consecutive by chance


def with_warnings(data: Dataset) -> Dataset:
    warnings = (*_counters(data), *_shared_rows(data))
    return replace(data, notes=(*data.notes, *warnings), warnings=(*data.warnings, *warnings))


def _counters(data: Dataset) -> Iterator[str]:
    part = data.features[: data.n_train]  # a test file may count from the start again
    count = part.shape[0]
    if count < _LEAST_COUNTED:
        return
    if sparse.issparse(part):
        columns, filled = np.unique(part.indices, return_counts=True)
        columns = columns[filled >= count - 1]
    else:
        columns = np.flatnonzero(np.ptp(part, axis=0) == count - 1)
    for at in columns:
        values = np.sort(dense(part[:, [at]]).ravel())
        if (np.diff(values) == 1).all() and not values[0] % 1:
            name = repr(data.feature_names[at]) if data.schema.columns else at + 1
            yield (
                f"feature {name} counts the rows, {values[0]:.0f} to {values[-1]:.0f}. It was "
                "kept: if it only numbers them, leave it out"
            )


def _shared_rows(data: Dataset) -> Iterator[str]:
    if not data.n_train:
        return
    train, test = np.split(example_keys(data), [data.n_train])
    shared = int(np.isin(test, train).sum())
    # Some data repeats itself anyway, as much as its training part does.
    copies = np.unique(train, return_counts=True)[1]
    usual = copies[copies > 1].sum() / len(train)
    is_unusual = shared / len(test) > usual + 0.05 + 3 * math.sqrt(usual * (1 - usual) / len(test))
    if is_unusual or np.array_equal(np.sort(train), np.sort(test)):
        yield (
            f"{shared:,} of its {len(test):,} test rows are also training rows, so a result that "
            "counts them will look better than it is"
        )
