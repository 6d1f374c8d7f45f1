"""Arrays, sparse matrices and data frames as data sets."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from insdif_cli.arrays import as_labels, canonical_csr, stored_values
from insdif_cli.datasets.dataset import Dataset, Schema, numbered
from insdif_cli.datasets.doubts import with_doubts
from insdif_cli.datasets.formats.tabular.frames import read_frame
from insdif_cli.datasets.formats.tabular.table import Origin
from insdif_cli.datasets.load import as_expected
from insdif_cli.datasets.options import ReadOptions
from insdif_cli.errors import InputError

_STAND_IN = "\0"


def from_memory(name: str, features: Any, labels: Any, expected: Schema | None = None) -> Dataset:
    """With `expected`, the features of a model with that schema, and no labels."""
    if expected and expected.text_column and not isinstance(features, pd.DataFrame):
        if np.ndim(features) != 1:
            raise InputError(f"{name}: this model takes a list of texts, or a frame.")
        features = pd.DataFrame({expected.text_column: list(features)})
    try:
        if sparse.issparse(features):
            features = canonical_csr(features)
        elif not isinstance(features, pd.DataFrame):
            features = np.array(features, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: the features must be numbers, or a frame ({error}).") from None
    if features.ndim != 2 or 0 in features.shape:
        raise InputError(f"{name}: features must be examples x features, not {features.shape}.")
    count = features.shape[0]
    truth = np.empty((count, 0), bool) if expected else _labels(name, labels, features)
    has_names = isinstance(labels, pd.DataFrame)
    names = list(map(str, labels.columns)) if has_names else numbered("label", truth.shape[1])

    if isinstance(features, pd.DataFrame):
        # A stand-in label, so that a frame is read by the rules of a file.
        frame = features if expected else features.assign(**{_STAND_IN: 0})
        origin = Origin([Path(name)], range(count), count, "row")
        data = read_frame(frame, origin, ReadOptions(label_names=[_STAND_IN]), expected)
        data = replace(data, labels=truth, label_names=names, name=name)
    elif np.isinf(stored_values(features)).any():
        raise InputError(f"{name}: a feature value is infinite.")
    else:
        data = Dataset(features, truth, names, Schema(features.shape[1]), name=name)
    return as_expected(data, expected, Path(name)) if expected else with_doubts(data)


def _labels(name: str, labels: Any, features: Any) -> Any:
    truth = as_labels(labels, f"{name}: the labels")
    if len(truth) != features.shape[0]:
        raise InputError(
            f"{name} has {features.shape[0]} rows of features, {len(truth)} of labels."
        )
    are_frames = isinstance(features, pd.DataFrame) and isinstance(labels, pd.DataFrame)
    if are_frames and not features.index.equals(labels.index):
        raise InputError(f"{name}: the two frames differ in their index, so rows may not match.")
    return truth.copy()
