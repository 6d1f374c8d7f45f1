"""Whether a column of dates that no option names should decide how rows are held out."""

from dataclasses import replace
from typing import Any

import numpy as np

from insdif_cli.arrays import Floats, Indices, Labels
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.splits import time_folds
from insdif_cli.errors import InputError

_LARGEST_SHARE = 0.1  # of the rows, for one day. More is an import, whose order says nothing.
_LEAST_ROWS = 30
_STANDARD_ERRORS = 4
_CLEAR_GAIN = 0.05  # of the way from the overlap of random rows' tags to equal tags


def with_likeliest_times(data: Dataset, candidates: dict[str, Any]) -> Dataset:
    """Take as times the column in whose order the tags drift most, if they clearly do in any.

    `candidates` has each column's dates, with NaT for a blank. Only the training rows have a say.
    """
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


def blanks_as_oldest(times: Any) -> Any:
    is_blank = np.isnan(times)
    return np.where(is_blank, times[~is_blank].min(), times)


def _drift(dates: Any, labels: Labels) -> float:
    """Return how much more neighbours in time share their tags than random rows, or else 0."""
    is_dated = ~np.isnat(dates)
    rows = np.flatnonzero(is_dated & (labels.getnnz(axis=1) > 0))
    if len(rows) < _LEAST_ROWS:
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
    first, second = labels[order[:-1]], labels[order[1:]]
    return first.multiply(second).getnnz(axis=1) / (first + second).getnnz(axis=1)


def _can_be_split(data: Dataset) -> bool:
    """Groups that last through all times may leave a fold nothing, in `train` or in `run`."""
    try:
        for splitter in (time_folds(3, first_share=0.5), time_folds(10)):
            splitter(data.examples[: data.n_train])
    except InputError:
        return False
    return True
