"""Hashes of a data set's values, the same whatever format they came from.

Run folders store them, so they must never change.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, Labels, Matrix, rows_of_entries
from insdif_cli.datasets.dataset import Dataset


def content_hash(data: Dataset) -> str:
    """Return a hash that is equal exactly when all that a model learns from is, row for row."""
    positions, values = _nonzeros(data.features)
    digest = hashlib.sha256(repr((*data.features.shape, len(data.label_names))).encode())
    for part in (positions.astype("<i8"), values.astype("<f8")):
        digest.update(part.data)
    for part in _packed(data.sparse_labels):
        digest.update(part.data)
    for part in () if data.candidates is None else _packed(data.candidates):
        digest.update(part.data)
    if data.observed is not None:
        digest.update(b"observed" + np.packbits(data.observed).tobytes())
    if data.texts is not None:
        digest.update(text_keys(data.texts).data)
    for name, column in (("times", data.times), ("groups", data.groups)):
        if column is not None:
            ranks = np.unique(column, return_inverse=True)[1]
            digest.update(name.encode() + ranks.astype("<i8").tobytes())
    return digest.hexdigest()


def fingerprint(data: Dataset, n_train: int | None) -> str:
    """Return a hash that recognises a copy with its rows in another order or in single precision.

    With `n_train`, the same rows must also be on the same side of the split.
    """
    keys = example_keys(data)
    digest = hashlib.sha256(repr(n_train).encode())
    for part in np.split(keys, [n_train or 0]):
        digest.update(np.sort(part).astype("<u8").data)
    if data.observed is not None:
        digest.update(np.sort(keys + _row_keys(data.observed)).astype("<u8").data)
    return digest.hexdigest()[:16]


def example_keys(data: Dataset) -> NDArray[np.uint64]:
    """Return a key for each example, which is equal where the features and labels are."""
    return feature_keys(data.features, data.texts) * np.uint64(3) + _row_keys(data.sparse_labels)


def feature_keys(features: Matrix, texts: Any) -> NDArray[np.uint64]:
    keys = _row_keys(features)
    return keys if texts is None else keys + text_keys(texts)


def _packed(labels: Labels) -> Iterator[Any]:
    """Yield `np.packbits` of the dense labels in pieces. Eight rows make whole bytes."""
    step = 8 * max(1, (1 << 21) // max(1, labels.shape[1]))
    for start in range(0, labels.shape[0], step):
        block = labels[start : start + step]
        positions, _ = _nonzeros(block)
        packed = np.zeros(-(-block.shape[0] * block.shape[1] // 8), np.uint8)
        np.add.at(packed, positions // 8, (128 >> positions % 8).astype(np.uint8))
        yield packed


def text_keys(texts: Any) -> NDArray[np.uint64]:
    digests = (hashlib.sha256(text.encode(errors="surrogatepass")).digest() for text in texts)
    return np.frombuffer(b"".join(each[:8] for each in digests), "<u8")


def _nonzeros(matrix: Matrix) -> tuple[Indices, Floats]:
    """Return row-major positions and values, with a single kind of NaN."""
    if sparse.issparse(matrix):
        rows = rows_of_entries(matrix)
        positions = rows * matrix.shape[1] + matrix.indices
        values = matrix.data
    else:
        positions = np.flatnonzero(matrix != 0)
        values = matrix.ravel()[positions]
    return positions, np.where(np.isnan(values), np.nan, values)


def _row_keys(matrix: Matrix) -> NDArray[np.uint64]:
    positions, values = _nonzeros(matrix)
    rows, columns = np.divmod(positions, max(matrix.shape[1], 1))
    with np.errstate(over="ignore"):
        bits = values.astype(np.float32).view(np.uint32)
    mixed = (columns.astype(np.uint64) << np.uint64(32)) | bits
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 1):  # SplitMix64's constants
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(multiplier)
    keys = np.zeros(matrix.shape[0], np.uint64)
    np.add.at(keys, rows, mixed)
    return keys
