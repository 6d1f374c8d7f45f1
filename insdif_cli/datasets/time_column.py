"""Whether a column of dates that no option names should decide how rows are held out."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.arrays import Floats, Indices, Labels
from insdif_cli.datasets.dataset import Dataset, Unsettled
from insdif_cli.datasets.formats.tabular.frames import DATES
from insdif_cli.datasets.formats.tabular.times import blanks_as_oldest
from insdif_cli.datasets.splits import time_folds
from insdif_cli.errors import InputError, listing

_LARGEST_SHARE = 0.1  # of the rows, for one day. More is an import, whose order says nothing.
_LEAST_ROWS = 30
_IN_ORDER = 0.9  # the rank correlation of the dates with the rows
_STANDARD_ERRORS = 4
_CLEAR_GAIN = 0.05  # of the way from the overlap of random rows' tags to equal tags


def with_dates_settled(data: Dataset) -> Dataset:
    """Without a `time_column`, dates that follow the file's order may become it."""
    if data.unsettled and data.unsettled.may_have_times:
        data = _with_likeliest_times(data, data.unsettled)
    if unused := [name for name, role in data.roles.items() if role == DATES]:
        note = f"dates are no features, so these are left out: {listing(unused)}"
        return replace(data, notes=(*data.notes, note))
    return data


def _with_likeliest_times(data: Dataset, unsettled: Unsettled) -> Dataset:
    """Take the column in whose order the training rows' tags drift most, if they clearly do.

    Dates in another order may be anything, such as dates of birth, so those are asked about.
    """
    labels = data.sparse_labels[: data.n_train]
    training = unsettled[: data.n_train].dates
    drifts = {n: _drift(dates, labels) for n, dates in training.items() if _follows_the_file(dates)}
    for name in sorted(drifts, key=drifts.__getitem__, reverse=True):
        timed = replace(data, times=blanks_as_oldest(unsettled.dates[name]))
        if drifts[name] and can_be_split(timed):
            note = (
                f"the file follows {name!r}, and rows near each other in it share their tags, so "
                'it was taken as the time column (--time-column "" turns that off)'
            )
            return replace(
                timed,
                schema=data.schema._replace(time_column=name),
                roles=data.roles | {name: "time"},
                unsettled=replace(unsettled, may_have_times=False),
                notes=(*data.notes, note),
            )
    return data


def _follows_the_file(dates: Any) -> bool:
    rows = np.flatnonzero(~np.isnan(dates))
    ranks = pd.Series(dates[rows]).rank().to_numpy()
    return len(set(ranks)) > 1 and abs(np.corrcoef(rows, ranks)[0, 1]) > _IN_ORDER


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


def can_be_split(data: Dataset) -> bool:
    """Groups that last through all times may leave a fold nothing, in `train` or in `run`."""
    try:
        for splitter in (time_folds(3, first_share=0.5), time_folds(10)):
            splitter(data.examples[: data.n_train])
    except InputError:
        return False
    return True
