"""Imputing missing values, and scaling."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler, normalize

from insdif_cli.arrays import Floats, Matrix, dense, stored_values


@dataclass(frozen=True, eq=False)
class Numbers:
    """An empty array means that its step is skipped."""

    fill: Floats  # what stands in for a missing value
    shift: Floats
    divisor: Floats
    unit_rows: bool

    @classmethod
    def fit(cls, features: Matrix, scale: str) -> Self:
        scale = scale if features.shape[1] else "none"
        fill = _means(features)
        shift = np.empty(0)
        divisor = np.empty(0)
        # Sparse data is never shifted, which would fill it in.
        is_sparse = sparse.issparse(features)
        if scale == "standard":
            divisor = StandardScaler(with_mean=False).fit(_filled(features, fill)).scale_
            shift = shift if is_sparse else fill
        elif scale == "minmax" and is_sparse:
            divisor = MaxAbsScaler().fit(_filled(features, fill)).scale_
        elif scale == "minmax":
            scaler = MinMaxScaler().fit(_filled(features, fill))
            shift = scaler.data_min_
            divisor = 1 / scaler.scale_
        return cls(fill, shift, divisor, unit_rows=scale == "l2")

    def transform(self, features: Matrix) -> Matrix:
        features = _filled(features, self.fill)
        if self.shift.size:
            features = dense(features) - self.shift
        if self.divisor.size and sparse.issparse(features):
            features = features.copy()
            features.data /= self.divisor[features.indices]
        elif self.divisor.size:
            features = features / self.divisor
        return normalize(features) if self.unit_rows else features


def _means(features: Matrix) -> Floats:
    """Return each column's mean over its known values; 0 where it has none."""
    n_examples, width = features.shape
    missing = np.isnan(stored_values(features))
    if sparse.issparse(features):
        sums = np.bincount(features.indices, np.where(missing, 0, features.data), width)
        counts = n_examples - np.bincount(features.indices[missing], minlength=width)
    elif missing.any():
        sums = np.nansum(features, axis=0)
        counts = n_examples - missing.sum(axis=0)
    else:
        return features.mean(axis=0)
    return sums / np.maximum(counts, 1)


def _filled(features: Matrix, fill: Floats) -> Matrix:
    missing = np.isnan(stored_values(features))
    if not missing.any():
        return features
    if not sparse.issparse(features):
        return np.where(missing, fill, features)
    features = features.copy()
    features.data[missing] = fill[features.indices[missing]]
    return features
