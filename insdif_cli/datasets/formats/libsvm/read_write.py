"""Multi-label LibSVM files, with or without the Extreme Classification header "n d q"."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from insdif_cli.arrays import canonical_csr
from insdif_cli.datasets import limits
from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.dataset import Dataset, Schema, numbered
from insdif_cli.datasets.formats.libsvm.rows import COMMENT, LibsvmHeader, LibsvmRows
from insdif_cli.datasets.formats.writing import number, rows_of
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError, excerpt


def read(files: list[File], options: Request) -> Dataset:
    rows = LibsvmRows()
    paths = [file.path for file in files]
    sizes = list(map(rows.read, files))
    features = rows.features
    labels = rows.labels
    header = _agreed(paths, rows.headers)

    first_feature = options.first_feature
    if header and header.first_feature is not None and not options.is_given("first_feature"):
        first_feature = header.first_feature
    width = header.features if header else options.n_features
    # A few rows cannot show where their indices start.
    is_shown = header or features.zero_at or features.highest == width
    if options.n_features is not None and first_feature is None and not is_shown:
        raise InputError(f"{paths[0]} may count features from 0 or from 1. Give first_feature.")
    first_feature, width = features.settle(first_feature, width, bool(header))
    known = len(options.labels or ())
    if known and not (
        header or options.first_label is not None or labels.zero_at or labels.highest == known
    ):
        raise InputError(f"{paths[0]} may count labels from 0 or from 1. Give first_label.")
    first_label, n_labels = labels.settle(
        _given(options.first_label, header, "first_label"),
        _given(options.label_count, header, "labels") or known or None,
        bool(header),
    )
    if not width or (options.labels is None and not n_labels):
        raise InputError(f"{paths[0]} has no {'label' if width else 'feature'} in any row.")
    limits.check_count(paths[0], width, limits.MAX_FEATURES, "features")
    limits.check_count(paths[0], n_labels, limits.MAX_LABELS, "labels")

    ones = np.ones(len(labels.indices), bool)
    names = header.feature_names if header else None
    return Dataset(
        canonical_csr(features.matrix(np.array(rows.values), first_feature, width)),
        labels.matrix(ones, first_label, n_labels),
        _label_names(header, n_labels),
        Schema(width, tuple(map(Column, names)) if names else None, first_feature),
        sizes[0] if len(paths) > 1 else _given(None, header, "n_train"),
        (*rows.notes, f"features count from {first_feature}, and labels from {first_label}"),
    )


def write(data: Dataset) -> Iterator[str]:
    """Plain LibSVM. A comment, which other readers skip, keeps the names, sizes and split."""
    header = LibsvmHeader(
        examples=data.n_examples,
        features=data.schema.width,
        labels=len(data.label_names),
        first_feature=1,
        first_label=0,
        n_train=data.n_train,
        feature_names=data.feature_names if data.schema.columns else None,
        label_names=data.label_names,
    )
    yield COMMENT + json.dumps(header.model_dump(exclude_none=True)) + "\n"
    for positions, values, labels in rows_of(data):
        pairs = zip(positions, values, strict=True)
        cells = " ".join(f"{at + 1}:{number(value, missing='nan')}" for at, value in pairs if value)
        # Other readers would skip a blank line.
        yield f"{','.join(map(str, labels.nonzero()[0]))} {cells or '1:0'}\n"


def _agreed(paths: list[Path], headers: list[LibsvmHeader]) -> LibsvmHeader | None:
    if len(headers) == 2:
        first, second = (header.model_dump(exclude={"examples", "n_train"}) for header in headers)
        if differing := [key for key in first if first[key] != second[key]]:
            key = differing[0]
            raise InputError(
                f"{paths[0]} and {paths[1]} disagree on {key} in their headers: "
                f"{excerpt(str(first[key]))} and {excerpt(str(second[key]))}."
            )
    return headers[0] if headers else None


def _given(option: int | None, header: LibsvmHeader | None, name: str) -> int | None:
    return option if option is not None or not header else getattr(header, name)


def _label_names(header: LibsvmHeader | None, count: int) -> list[str]:
    names = header.label_names if header else None
    return names if names and len(names) == count else numbered("label", count)
