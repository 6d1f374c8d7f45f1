"""Reading other rows for a fitted model: what to ask of a reader, and what to check after."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Labels
from insdif_cli.datasets.dataset import Dataset, Schema, numbered
from insdif_cli.datasets.formats.tabular.tags import folded
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError, listing


def request_for(schema: Schema, given: Request, labels: list[str]) -> Request:
    """Ask for the model's columns and these labels. The training file's options are defaults."""
    if given.text_column and not schema.text_column:
        raise InputError("This model was trained on no text, so drop text_column.")
    if given.label_list:
        raise InputError("A model has its labels already, so drop label_list.")
    names = ["text_column", "sheet", "first_feature", "blank_labels"]
    if not (given.label_count or given.label_names):
        names += ["tags_column", "tags_separator"]
    defaults = {name: getattr(schema, name) for name in names if getattr(given, name) is None}
    # The file may lack these. Its groups count only for the intervals.
    for name in ("time_column", "group_column"):
        defaults[name] = getattr(given, name) or getattr(schema, name)
    return replace(
        given,
        **defaults,
        defaults=tuple(defaults),
        features=schema.columns,
        n_features=schema.width,
        labels=tuple(labels),
    )


def matched(data: Dataset, schema: Schema) -> Dataset:
    """Check what cannot be matched by name, and note where features match by position."""
    if schema.text_column and data.texts is None:
        column = schema.text_column
        raise InputError(f"{data.name} is no table with the model's text column, {column!r}.")
    if data.texts is not None and not schema.text_column:
        raise InputError(f"{data.name} holds texts, but this model was trained on none.")
    if data.texts is not None and schema.columns and not data.schema.width:
        raise InputError(f"{data.name} has only texts, but the model also takes other columns.")
    if None not in (data.schema.columns, schema.columns):
        return data
    if data.schema.width != schema.width:
        raise InputError(
            f"{data.name} has {data.schema.width} features, but the model takes {schema.width}. "
            "If some columns are labels or extras, give label_count or ignore_columns."
        )
    notes = ["features matched by position, for want of names"] if schema.width else []
    return replace(data, notes=(*data.notes, *notes))


class Truth(NamedTuple):
    labels: Labels
    names: list[str]  # the model's, and then the tags in these rows that it does not know
    observed: Bools | None


def truth_for(label_names: list[str], data: Dataset) -> Truth:
    """A tag is the model's of exactly that name, or else of that name in another case or form."""
    theirs = data.label_names
    if _match_by_position(label_names, theirs):
        theirs = label_names
    counts = data.sparse_labels.getnnz(axis=0)
    exact, loose = _places_of(label_names)
    names = list(label_names)
    pairs = []
    for at, name in enumerate(theirs):
        if folded(name) not in loose and counts[at]:
            loose[folded(name)] = len(names)
            names.append(name)
        if (place := exact.get(name, loose.get(folded(name)))) is not None:
            pairs.append((at, place))
    sources, targets = np.array(pairs, int).reshape(-1, 2).T
    absent = [label_names[at] for at in np.setdiff1d(range(len(label_names)), targets)]
    if absent and not data.schema.tags_column:
        raise InputError(f"{data.name} lacks the model's labels {listing(absent)}.")
    matching = sparse.csr_matrix(
        (np.ones(len(pairs)), (sources, targets)), (len(theirs), len(names))
    )
    observed = None if data.observed is None else data.observed @ matching > 0
    return Truth((data.sparse_labels @ matching > 0).sorted_indices(), names, observed)


def united(new: list[str], old: list[str]) -> tuple[list[str], list[int]]:
    """Return two models' labels, the new one's first, and the place of each of the old one's."""
    if _match_by_position(new, old):
        return new, list(range(len(new)))
    exact, loose = _places_of(new)
    names = list(new)
    for name in old:
        if loose.setdefault(folded(name), len(names)) == len(names):
            names.append(name)
    return names, [exact.get(name, loose[folded(name)]) for name in old]


def _places_of(names: list[str]) -> tuple[dict[str, int], dict[str, int]]:
    """Return each label's place by its exact name, and the first place of each folded name."""
    exact = {name: at for at, name in enumerate(names)}
    return exact, {folded(name): at for name, at in reversed(exact.items())}


def _match_by_position(names: list[str], others: list[str]) -> bool:
    are_numbered = (each == numbered("label", len(each)) for each in (names, others))
    return len(names) == len(others) and any(are_numbered)
