"""Whether a column of dates that no option names should decide how rows are held out."""

from dataclasses import replace
from typing import Any

import numpy as np

from insdif_cli.arrays import Floats, Indices, Labels
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.tabular.times import blanks_as_oldest
from insdif_cli.datasets.splits import time_folds
from insdif_cli.errors import InputError, listing

_LARGEST_SHARE = 0.1  # of the rows, for one day. More is an import, whose order says nothing.
_LEAST_ROWS = 30
_STANDARD_ERRORS = 4
_CLEAR_GAIN = 0.05  # of the way from the overlap of random rows' tags to equal tags


def with_dates_settled(data: Dataset, time_column: str | None) -> Dataset:
    """Without a `time_column`, one of the reader's `dates` may become it. The rest are left out."""
    if time_column is None:
        data = _with_likeliest_times(data)
    notes = []
    if unused := [name for name in data.dates if name != data.schema.time_column]:
        notes.append(f"dates are no features, so these are left out: {listing(unused)}")
    return replace(data, dates={}, notes=(*data.notes, *notes))


def _with_likeliest_times(data: Dataset) -> Dataset:
    """Take the column in whose order the training rows' tags drift most, if they clearly do."""
    candidates = {name: dates for name, dates in data.dates.items() if dates is not None}
    labels = data.sparse_labels[: data.n_train]
    drifts = {name: _drift(dates[: data.n_train], labels) for name, dates in candidates.items()}
    for name in sorted(drifts, key=drifts.__getitem__, reverse=True):
        timed = replace(data, times=blanks_as_oldest(candidates[name]))
        if drifts[name] and _can_be_split(timed):
            note = (
                f"rows near each other in {name!r} share their tags, so it was taken as the time "
                'column (--time-column "" turns that off)'
            )
            schema = data.schema._replace(time_column=name)
            roles = data.roles | {name: "time"}
            return replace(timed, schema=schema, roles=roles, notes=(*data.notes, note))
    return data


def _drift(dates: Any, labels: Labels) -> float:
    """Return how much more neighbours in time share their tags than random rows, or else 0."""
    is_dated = ~np.isnan(dates)
    rows = np.flatnonzero(is_dated & (labels.getnnz(axis=1) > 0))
    if len(rows) < _LEAST_ROWS or dates.dtype.kind != "M":
        return 0
    _, rows_a_day = np.unique(dates[is_dated].astype("datetime64[D]"), return_counts=True)
    if rows_a_day.max() >= _LARGEST_SHARE * len(dates):
        return 0

    # Shuffled first, since rows of one date may stand in the order of their tags.
    shuffled = np.random.default_rng(0).permutation(rows)
    near = _overlaps(labels, shuffled[np.argsort(dates[shuffled], stable=True)])
    at_random = _overlaps(labels, shuffled)
    gain = near.mean() - at_random.mean()
    error = np.sqrt((near.var() + at_random.var()) / len(near))
    is_large = gain > min(_CLEAR_GAIN * (1 - at_random.mean()), at_random.mean())
    return float(gain) if is_large and gain > _STANDARD_ERRORS * error else 0


def _overlaps(labels: Labels, order: Indices) -> Floats:
    """Return the Jaccard index of each row's tags with the next row's."""
    first = labels[order[:-1]]
    second = labels[order[1:]]
    return first.multiply(second).getnnz(axis=1) / (first + second).getnnz(axis=1)


def _can_be_split(data: Dataset) -> bool:
    """Groups that last through all times may leave a fold nothing, in `train` or in `run`."""
    try:
        for splitter in (time_folds(3, first_share=0.5), time_folds(10)):
            splitter(data.examples[: data.n_train])
    except InputError:
        return False
    return True
