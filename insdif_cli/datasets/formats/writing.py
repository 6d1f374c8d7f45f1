"""What the writers of all formats share."""

from collections.abc import Iterator, Sequence

from scipy import sparse

from insdif_cli.arrays import Bools, row_blocks
from insdif_cli.datasets.dataset import Dataset


def is_sparse(data: Dataset) -> bool:
    return bool(sparse.issparse(data.features))


def rows_of(data: Dataset) -> Iterator[tuple[Sequence[int], list[float], Bools]]:
    """Yield each example's stored positions, their values, and its labels."""
    features = data.features
    blocks = row_blocks(data.n_examples, len(data.label_names))
    by_row = (row for block in blocks for row in data.sparse_labels[block].toarray())
    for row, labels in enumerate(by_row):
        if is_sparse(data):
            stored = slice(*features.indptr[row : row + 2])
            yield features.indices[stored].tolist(), features.data[stored].tolist(), labels
        else:
            yield range(features.shape[1]), features[row].tolist(), labels


def number(value: float, missing: str) -> str:
    """Return the shortest text that reads back as the same float."""
    return repr(value).removesuffix(".0") if value == value else missing
