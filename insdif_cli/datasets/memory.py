"""Arrays, sparse matrices, data frames and lists of texts as data sets."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_scalar
from scipy import sparse

from insdif_cli.arrays import canonical_csr, labels_and_observed, stored_values
from insdif_cli.datasets.dataset import Dataset, Schema, numbered
from insdif_cli.datasets.formats.tabular.frames import as_text, read_tables
from insdif_cli.datasets.formats.tabular.joining import LABEL_PREFIX, SPLIT_COLUMN, Table
from insdif_cli.datasets.formats.tabular.layout import loose, positions_of
from insdif_cli.datasets.formats.tabular.tags import read_tags
from insdif_cli.datasets.formats.tabular.values import (
    UnusableColumnsError,
    identifies_rows,
    unusable_problem,
)
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.unknown import with_unknown_settled
from insdif_cli.datasets.warnings import with_warnings
from insdif_cli.errors import InputError

# What lists in memory are called, for a model that later reads a file.
TEXT_COLUMN = "text"
TAGS_COLUMN = "tags"


def from_memory(name: str, features: Any, labels: Any, **options: Any) -> Dataset:
    request = Request(**options, labels=())
    features = _with_dicts_as_a_frame(features)
    if isinstance(features, pd.DataFrame):
        data = _with_every_column(name, features, request)
    else:
        request.allow_only(["text_column"], f"{name}, which is no frame")
        data = read_memory(name, features, request)
    labelled = labels_in_memory(name, labels)
    truth = labelled.sparse_labels
    names = labelled.label_names
    if not names:
        raise InputError(f"{name}: no row has a tag.")
    if truth.shape[0] != data.n_examples:
        raise InputError(
            f"{name} has {data.n_examples} rows of features, {truth.shape[0]} of labels."
        )
    are_pandas = all(isinstance(each, pd.DataFrame | pd.Series) for each in (features, labels))
    if are_pandas and not features.index.equals(labels.index):
        raise InputError(f"{name}: the two frames differ in their index, so rows may not match.")
    schema = data.schema._replace(tags_column=labelled.schema.tags_column)
    data = replace(data, sparse_labels=truth, label_names=names, schema=schema)
    return with_warnings(with_unknown_settled(replace(data, observed=labelled.observed)))


def _with_every_column(name: str, frame: pd.DataFrame, request: Request) -> Dataset:
    """The caller chose the columns, so each is a feature, or else the caller is told why not."""
    marked = (name for name in map(str, frame) if name.startswith((LABEL_PREFIX, SPLIT_COLUMN)))
    has_a_role = {*map(loose, [*request.verbatim_columns, *marked])}
    cells = {
        str(label): each for label, each in frame.items() if loose(str(label)) not in has_a_role
    }
    try:
        return read_memory(name, frame, replace(request, feature_columns=list(cells)))
    except UnusableColumnsError as error:
        unusable = error.holding
    problem = unusable_problem(unusable)
    origin = _origin(name, len(frame))
    are_identifiers = all(identifies_rows(each, cells[each], origin) for each in unusable)
    if not (request.text_column or are_identifiers):
        raise InputError(f"{name}: {problem}. Drop it from the frame, or give text_column.")
    usable = [each for each in cells if each not in unusable]
    data = read_memory(name, frame, replace(request, feature_columns=usable))
    warning = f"{problem}. That is left out"
    return replace(data, notes=(*data.notes, warning), warnings=(*data.warnings, warning))


def read_memory(name: str, source: Any, request: Request) -> Dataset:
    """A frame is read by the rules of a file. Any other source holds no labels."""
    source = _with_dicts_as_a_frame(source)
    if isinstance(source, pd.DataFrame):
        return replace(_from_frame(name, source, request), name=name)
    if not (is_list_like(source) or hasattr(source, "__array__")) or isinstance(source, set):
        kinds = "a list of texts, a frame, a matrix, a dict or a list of dicts"
        raise InputError(f"{name} must be {kinds}, not {type(source).__name__}.")
    if not hasattr(source, "shape") and not hasattr(source, "__array__"):
        source = list(source)
    is_flat = getattr(source, "ndim", 1) == 1 and all(map(is_scalar, source))
    if is_flat and (request.text_column or any(isinstance(each, str) for each in source)):
        _check_texts(name, source)
        texts = np.array(list(map(as_text, source)), object)
        values = np.empty((len(texts), 0))
        schema = Schema(0, ())
        schema = schema._replace(text_column=request.text_column or TEXT_COLUMN)
    elif request.text_column:
        raise InputError(f"{name} must be a list of texts, or a frame with their column.")
    else:
        values = _matrix(name, source)
        texts = None
        schema = Schema(values.shape[1])
    if not values.shape[0]:
        raise InputError(f"{name} has no rows.")
    return Dataset(values, np.empty((values.shape[0], 0), bool), [], schema, name=name, texts=texts)


def _with_dicts_as_a_frame(source: Any) -> Any:
    """A dict is one row, as a service gets it."""
    rows = [source] if isinstance(source, Mapping) else source
    is_listed = isinstance(rows, list | tuple) and rows
    if is_listed and all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame(list(map(dict, rows)))
    return source


def _from_frame(name: str, frame: pd.DataFrame, request: Request) -> Dataset:
    if frame.empty:
        raise InputError(f"{name}: features must be examples x features, not {frame.shape}.")
    for column in request.text_columns:
        (at,) = positions_of(Path(name), list(map(str, frame)), [column], "text_column")
        _check_texts(f"{name}, column {column!r}", frame.iloc[:, at])
    return read_tables([Table(Path(name), frame.reset_index(drop=True))], request)


def _check_texts(where: str, cells: Any) -> None:
    for row, cell in enumerate(cells):
        if not (isinstance(cell, str) or (is_scalar(cell) and pd.isna(cell))):
            raise InputError(f"{where}, row {row}: a text must be a string, not {cell!r}.")


def _matrix(name: str, source: Any) -> Any:
    try:
        is_sparse = sparse.issparse(source)
        values = canonical_csr(source) if is_sparse else np.array(source, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: the features must be numbers, or a frame ({error}).") from None
    if values.ndim != 2 or 0 in values.shape:
        raise InputError(f"{name}: features must be examples x features, not {values.shape}.")
    if np.isinf(stored_values(values)).any():
        raise InputError(f"{name}: a feature value is infinite.")
    return values


def labels_in_memory(name: str, labels: Any, known: list[str] | None = None) -> Dataset:
    """Return a data set with no features. `labels` is a 0/1 matrix, or holds each row's tags."""
    if _holds_tags(labels):
        cells = pd.Series(list(labels), dtype=object)
        schema = Schema(0, tags_column=TAGS_COLUMN)
        tags = read_tags(TAGS_COLUMN, cells, _origin(name, len(cells)), known=known)
        truth, names, observed = tags.labels, tags.names, tags.observed
    else:
        truth, observed = labels_and_observed(labels, f"{name}: the labels")
        schema = Schema(0)
        has_names = isinstance(labels, pd.DataFrame)
        names = list(map(str, labels.columns)) if has_names else numbered("label", truth.shape[1])
    return Dataset(
        np.empty((truth.shape[0], 0)), truth, names, schema, name=name, observed=observed
    )


def _holds_tags(labels: Any) -> bool:
    """Whether it has a list or a string for each row, and is no matrix of numbers."""
    if not is_list_like(labels) or getattr(labels, "ndim", 1) != 1:
        return False
    rows = [list(row) if is_list_like(row) else [row] for row in labels]
    tags = [tag for row in rows for tag in row]
    has_words = any(isinstance(tag, str) for tag in tags)
    if has_words or len(set(map(len, rows))) > 1 or any(isinstance(row, set) for row in labels):
        return True
    # Lists of whole numbers may be of one length by chance. A row of a 0/1 matrix repeats itself.
    are_whole = all(map(is_list_like, labels)) and all(isinstance(tag, Integral) for tag in tags)
    are_distinct = all(len(set(row)) == len(row) for row in rows)
    return are_whole and are_distinct and not set(tags) <= {-1, 0, 1}


def _origin(name: str, count: int) -> Origin:
    return Origin([Path(name)], range(count), count, "row")
