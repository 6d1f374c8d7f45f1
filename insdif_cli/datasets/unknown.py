"""Labels that are unknown: blank in the file, or not yet in use when the row was tagged."""

from dataclasses import replace
from typing import Any

import numpy as np

from insdif_cli.arrays import Bools, Labels
from insdif_cli.datasets.dataset import Dataset, Examples, without_rows

_BY_CHANCE = 1e-6  # that all of a tag's uses lie in the newest rows


def with_unknown_settled(data: Dataset, blank_labels: str | None = None) -> Dataset:
    """Leave out the rows with no known label. There is a mask only if some label stays unknown."""
    if data.observed is None or blank_labels == "absent":
        return replace(data, observed=None)
    data = without_rows(data, data.observed.sum(axis=1) == 0, "with no known label")
    assert data.observed is not None
    if data.observed.all():
        return replace(data, observed=None)
    share = as_percentage(1 - data.observed.mean())
    note = f"{share} of the labels are unknown, and count in no figure"
    return replace(data, notes=(*data.notes, note))


def as_percentage(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def late_starts(labels: Labels, observed: Bools | None, times: Any) -> dict[int, Any]:
    """Return the first time of each label whose uses all lie in too few of the newest rows."""
    rising = np.sort(times)
    columns = labels.tocsc()
    starts = {}
    for label in np.flatnonzero(np.diff(columns.indptr) > 1).tolist():
        uses = times[columns.indices[columns.indptr[label] : columns.indptr[label + 1]]]
        known = rising if observed is None else np.sort(times[observed[:, label]])
        share_since = 1 - np.searchsorted(known, uses.min()) / len(known)
        if share_since ** len(uses) < _BY_CHANCE:
            starts[label] = uses.min()
    return starts


def with_late_tags_unknown(examples: Examples) -> Examples:
    """This is for training rows alone. If the topic itself is new, only some negatives are lost."""
    times = examples.times
    starts = {} if times is None else late_starts(examples.labels, examples.observed, times)
    if not starts:
        return examples
    observed = np.ones(examples.labels.shape, bool)
    for label, start in starts.items():
        observed[:, label] = times >= start
    if examples.observed is not None:
        observed &= examples.observed
    return replace(examples, observed=observed)
