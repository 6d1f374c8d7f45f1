"""A model's use on another file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from insdif_cli.arrays import Bools, Floats, row_blocks
from insdif_cli.datasets.dataset import Dataset, numbered
from insdif_cli.datasets.hashing import feature_keys
from insdif_cli.errors import InputError, counted, listing
from insdif_cli.experiment.storage.model_file import Model, apply


def in_blocks(model: Model, data: Dataset) -> Iterator[tuple[slice, Floats, Bools]]:
    for rows in row_blocks(len(data.labels), max(len(model.label_names), 64)):
        yield rows, *apply(model, data.inputs[rows])


def truth_for(model: Model, data: Dataset) -> tuple[Bools, list[str]]:
    """The file's labels in the model's order, and warnings about them and its rows."""
    ours, theirs, warnings = model.label_names, data.label_names, []
    are_numbered = (names == numbered("label", len(names)) for names in (ours, theirs))
    if len(ours) == len(theirs) and any(are_numbered):
        data = replace(data, label_names=(theirs := ours))
    if (absent := [name for name in ours if name not in theirs]) and not data.schema.tags_column:
        raise InputError(f"{data.name} lacks the model's labels {listing(absent)}.")
    if unknown := [name for name in theirs if name not in ours]:
        rows = data.labels[:, [theirs.index(name) for name in unknown]].any(axis=1).sum()
        warnings.append(
            f"{counted(rows, 'row')} with {counted(len(unknown), 'tag')} that the model does not "
            f"know, and that no figure here counts: {listing(unknown)}."
        )
    if model.training_keys is None:
        warnings.append(
            "this model does not record its training rows, so some of these may be among them."
        )
    elif seen := int(np.isin(feature_keys(data), model.training_keys).sum()):
        warnings.append(
            f"{seen:,} of these {len(data.labels):,} rows were among the training rows, so the "
            "figures are better than they would be on new ones."
        )
    padded = np.column_stack([data.labels, np.zeros(len(data.labels), bool)])
    return padded[:, [theirs.index(name) if name in theirs else -1 for name in ours]], warnings
