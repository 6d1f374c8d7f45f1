"""Array types and the conversions that every layer shares."""

import inspect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from insdif_cli.errors import InputError, listing

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Matrix: TypeAlias = Any  # a float array or a SciPy CSR matrix, examples x features
Labels: TypeAlias = (
    Any  # CSR of booleans, examples x labels, with sorted indices and no stored False
)
# Scores and label sets, either of which may be None. Both are arrays, or both are CSR. A label
# that is absent from sparse scores ranks last.
Outputs: TypeAlias = tuple[Any, Any]

MANY_LABELS = 1000  # Above this, what is shown by default is the top few.


class Split(NamedTuple):
    """Training rows and test rows. Unless it lists its training rows, they are all the others."""

    test: Indices
    n_examples: int
    listed_train: Indices | None = None  # left out where it can be, since splits may be thousands

    @property
    def train(self) -> Indices:
        others = np.delete(np.arange(self.n_examples), self.test)
        return others if self.listed_train is None else self.listed_train


def dense(matrix: Any) -> NDArray[Any]:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def in_form_of(model: Matrix, matrix: Matrix) -> Matrix:
    """Return `matrix` as dense or CSR, whichever `model` is."""
    if sparse.issparse(model) == sparse.issparse(matrix):
        return matrix
    return sparse.csr_matrix(matrix) if sparse.issparse(model) else dense(matrix)


def canonical_csr(matrix: Any) -> sparse.csr_matrix:
    """Return a CSR copy with sorted indices and no stored zero."""
    result = sparse.csr_matrix(matrix, dtype=np.float64, copy=True)
    result.sum_duplicates()
    result.eliminate_zeros()
    return result


def unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """Scale it in place. For one row, scikit-learn's `normalize` takes ten times as long."""
    sizes = np.diff(matrix.indptr)
    is_filled = sizes > 0
    squares = np.add.reduceat(np.square(matrix.data), matrix.indptr[:-1][is_filled], dtype=float)
    matrix.data /= np.repeat(np.sqrt(np.where(squares > 0, squares, 1)), sizes[is_filled])
    return matrix


def check_structure(matrix: Any) -> None:
    """Refuse a CSR or CSC matrix whose indices would take SciPy's compiled code out of bounds."""
    matrix.check_format(full_check=True)
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():  # SciPy skips this for an empty matrix
        raise ValueError("its index pointers fall")


def stored_values(matrix: Matrix) -> Floats:
    """Return the values that a dense or sparse matrix holds, as a view."""
    return matrix.data if sparse.issparse(matrix) else matrix


def as_labels(values: Any, name: str = "labels") -> Bools:
    """Turn a 0/1 or -1/+1 matrix, examples x labels, into booleans."""
    matrix = dense(values)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"{name} must be a matrix of examples x labels, not shape {matrix.shape}.")
    if matrix.dtype == np.bool_:
        return np.ascontiguousarray(matrix)
    on = matrix == 1
    if not ((on | (matrix == 0)).all() or (on | (matrix == -1)).all()):
        found = listing(np.unique(matrix.astype(str)))
        raise InputError(f"{name} must be all 0/1 or all -1/+1, but the values are {found}.")
    return np.ascontiguousarray(on)


def sparse_labels(values: Any, name: str = "labels") -> Labels:
    """As `as_labels`, but a sparse matrix is never made dense."""
    if not sparse.issparse(values) or values.ndim != 2 or 0 in values.shape:
        return sparse.csr_matrix(as_labels(values, name))
    labels = sparse.csr_matrix(values, copy=True)
    labels.sum_duplicates()
    labels.eliminate_zeros()
    if not (labels.data == 1).all():
        return sparse.csr_matrix(as_labels(values, name))
    return labels.astype(bool, copy=False)


def labels_and_observed(values: Any, name: str = "labels") -> tuple[Labels, Bools | None]:
    """As `sparse_labels`, but NaN is unknown. Also return which are known, if not all are."""
    import pandas as pd  # late, since a learner alone needs none

    if sparse.issparse(values) and not np.isnan(values.tocoo().data).any():
        return sparse_labels(values, name), None
    matrix = dense(values)
    is_unknown = pd.isna(matrix)
    if not is_unknown.any():
        return sparse_labels(values, name), None
    off = -1 if (matrix[~is_unknown] == -1).any() else 0
    return sparse_labels(np.where(is_unknown, off, matrix), name), ~is_unknown


def only_where(matrix: sparse.csr_matrix, is_kept: Bools) -> sparse.csr_matrix:
    """Return a sparse matrix without its other entries. Those that stay may be zero."""
    cells = matrix.tocoo()
    at = is_kept[cells.row, cells.col]
    return sparse.csr_matrix((cells.data[at], (cells.row[at], cells.col[at])), matrix.shape)


def rows_of_entries(matrix: sparse.csr_matrix) -> Indices:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def with_values(matrix: Matrix, values: Any) -> Matrix:
    """Return a matrix of the same form and entries, given what replaces its `stored_values`."""
    if not sparse.issparse(matrix):
        return values
    return sparse.csr_matrix((values, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def scores_at(scores: Matrix, rows: Indices, labels: Indices) -> Floats:
    """Look some cells up. An absent score is minus infinity."""
    if not sparse.issparse(scores):
        return scores[rows, labels]
    if not len(rows):
        return np.empty(0)
    scores.sort_indices()
    places = with_values(scores, np.arange(1, scores.nnz + 1))[rows, labels].A1
    return np.append(-np.inf, scores.data)[places]


def above(scores: Matrix, thresholds: Floats | float) -> Matrix:
    """Return which scores are above the threshold, or above that of their label."""
    if not sparse.issparse(scores):
        return scores > thresholds
    limits = np.broadcast_to(thresholds, scores.shape[1])[scores.indices]
    chosen = with_values(scores, scores.data > limits)
    chosen.eliminate_zeros()
    return chosen


def without_rows(chosen: Matrix, rows: Indices) -> Matrix:
    """Return the label sets with those of some rows emptied."""
    is_kept = np.ones(chosen.shape[0], bool)
    is_kept[rows] = False
    if not sparse.issparse(chosen):
        return chosen & is_kept[:, None]
    kept = with_values(chosen, chosen.data & is_kept[rows_of_entries(chosen)])
    kept.eliminate_zeros()
    return kept


def stacked(blocks: Sequence[Any]) -> Any:
    """Join blocks of rows, which are all arrays, all CSR or all None."""
    if blocks[0] is None:
        return None
    return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


def names_by_row(chosen: Matrix, names: list[str]) -> list[list[str]]:
    labels = sparse.csr_matrix(chosen)
    found = [names[at] for at in labels.sorted_indices().indices.tolist()]
    return [found[start:end] for start, end in pairwise(labels.indptr.tolist())]


def row_blocks(rows: int, width: int, cells: int = 1 << 20, least: int = 1) -> Iterator[slice]:
    """Yield slices of at least `least` rows and about `cells` values each, to bound memory."""
    step = max(least, cells // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def top_k(scores: Matrix, k: int) -> tuple[Indices, Floats]:
    """Return the places and the values of each row's highest scores. The first of a tie leads.

    Where a sparse row has too few, the places are -1 and the values NaN.
    """
    if not sparse.issparse(scores):
        places = np.argsort(-scores, axis=1, stable=True)[:, :k]
        return places, np.take_along_axis(scores, places, axis=1)
    scores.sort_indices()
    entries = np.full((scores.shape[0], min(k, scores.shape[1])), -1)
    for row, (start, end) in zip(entries, pairwise(scores.indptr), strict=True):
        best = start + np.argsort(-scores.data[start:end], stable=True)[:k]
        row[: len(best)] = best
    return np.append(scores.indices, -1)[entries], np.append(scores.data, np.nan)[entries]


def checked_keep(keep: Any) -> float:
    """Return how many columns to keep: a share below 1, or a count."""
    is_number = isinstance(keep, Real) and not isinstance(keep, bool)
    if not (is_number and (0 < keep < 1 or (keep >= 1 and float(keep).is_integer()))):
        raise InputError(f"keep is a share above 0 and below 1, or a count, not {keep!r}.")
    if keep == 1 and isinstance(keep, float):
        raise InputError("keep: 1.0 could mean one feature or all. Write 1, or drop the selector.")
    return float(keep) if keep < 1 else int(keep)


def n_kept(keep: float, width: int) -> int:
    return max(1, round(keep * width)) if keep < 1 else min(int(keep), width)


def used_columns(matrix: sparse.csr_matrix) -> tuple[Indices, sparse.csr_matrix]:
    """Return the columns that hold a value (at least one), and the matrix of those alone.

    The cost does not depend on how many are empty.
    """
    used = np.unique(np.append(matrix.indices, 0) if not matrix.nnz else matrix.indices)
    parts = matrix.data, np.searchsorted(used, matrix.indices), matrix.indptr
    return used.astype(np.intp), sparse.csr_matrix(parts, (matrix.shape[0], len(used)))


def mask_for(function: Any, labels: Any, observed: Bools | None) -> dict[str, Bools]:
    """Return the argument `observed`, for a user's `fit` or metric that takes it."""
    try:
        parameter = inspect.signature(function).parameters.get("observed")
    except ValueError:  # a compiled method may not say
        return {}
    if parameter is None or (observed is None and parameter.default is not parameter.empty):
        return {}
    return {"observed": np.ones(labels.shape, bool) if observed is None else observed.copy()}


def values_at(matrix: Matrix, rows: Indices, columns: Indices) -> Floats:
    """Return these cells of an array or a sparse matrix, as a flat array."""
    return np.ravel(matrix[rows, columns]) if len(rows) else np.empty(0)
