"""Columns that lie far from zero, as timestamps do.

Single precision, and distances taken from dot products, lose the digits in which such values
differ. A learner that does not depend on the origin moves it first.
"""

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Matrix, dense

_FAR = 1000  # times a column's spread
_SAMPLE = 500  # rows


def offsets_of(features: Matrix) -> Floats:
    """Return the median of each column that lies far from zero, and 0 for every other column."""
    offsets = np.zeros(features.shape[1])
    sample = features[:: 1 + features.shape[0] // _SAMPLE]
    nonzeros = np.ravel((sample != 0).sum(axis=0))
    # Shifting a column that is mostly zeros would fill it in.
    columns = np.flatnonzero(2 * nonzeros > sample.shape[0])
    for column, values in zip(columns, dense(sample[:, columns]).T, strict=True):
        distinct = np.unique(values)
        median = distinct[len(distinct) // 2]
        spread = np.median(np.abs(distinct - median))
        if abs(median) > _FAR * (spread or 1):
            offsets[column] = median
    return offsets


def without_offsets(features: Matrix, offsets: Floats) -> Matrix:
    """Subtract the offsets. A sparse matrix stays sparse."""
    if not offsets.any():
        return features
    if not sparse.issparse(features):
        return features - offsets
    ones = sparse.csr_matrix(np.ones((features.shape[0], 1)))
    return features - ones @ sparse.csr_matrix(offsets)
