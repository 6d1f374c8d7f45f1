"""Ridge regression for many labels at once: by a kernel's factor, or by conjugate gradients."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Indices, row_blocks
from insdif_cli.errors import InputError
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import Size
from insdif_cli.learners._geometry import linear_algebra

_MOST_STEPS = 60
_TOLERANCE = 0.03  # of the first gradient. Held-out scores gain nothing beyond that.
_ALWAYS_EXACT = 4000
_STEPS_COST = 1e5
_LABELS_AT_ONCE = 16
_LEAST_KERNEL = 300  # rows, below which the setting up is most of the cost
_QUICK_KERNEL = 2000


def is_kernel_cheaper(size: Size) -> bool:
    """Whether a factor, which gives leave-one-out scores too, takes less than steps with folds."""
    n_batches = -(-size.n_labels // _LABELS_AT_ONCE)
    return (
        size.n_train <= _ALWAYS_EXACT or size.n_train**3 < _STEPS_COST * size.nonzeros * n_batches
    )


def centred(targets: Any, observed: Bools | None) -> tuple[Floats, Floats]:
    """Return each label's mean over its known rows, and the targets less that, or 0 if unknown."""
    if observed is None:
        means = targets.sum(axis=0) / max(len(targets), 1)
        return means, targets - means
    means = (targets * observed).sum(axis=0) / np.maximum(observed.sum(axis=0), 1)
    return means, (targets - means) * observed


def known_together(observed: Bools) -> list[tuple[Indices, Indices]]:
    """Return each set of rows on which some labels are known, with those labels."""
    labels: dict[bytes, list[int]] = {}
    for label, column in enumerate(observed.T):
        labels.setdefault(column.tobytes(), []).append(label)
    return [(np.flatnonzero(observed[:, each[0]]), np.array(each)) for each in labels.values()]


def are_factors_cheaper(sets: list[tuple[Indices, Indices]], n_rows: int) -> bool:
    """Whether a kernel for each set of rows costs little more than one for all."""
    cost = sum(max(len(rows), _LEAST_KERNEL) ** 2 for rows, _ in sets)
    return cost <= max(2 * n_rows**2, _QUICK_KERNEL**2)


def batches(n_labels: int) -> Iterator[slice]:
    return row_blocks(n_labels, 1, _LABELS_AT_ONCE)


def kernel_ridge(
    kernel_of: Callable[[slice], Floats], dtype: Any, targets: Floats, alpha: float
) -> tuple[Floats, Floats]:
    """Return the factor and the dual weights.

    `kernel_of` gives some rows' kernel with every row from the first of them on.
    """
    kernel = np.zeros((len(targets), len(targets)), dtype, order="F")

    def fill(rows: slice) -> None:
        kernel[rows.start :, rows] = kernel_of(rows).T

    threads.for_each(fill, row_blocks(len(targets), 1, 512))
    factor = factor_of(kernel, alpha)
    return factor, linear_algebra.solve(factor, targets)


def factor_of(kernel: Any, alpha: float) -> Any:
    kernel[np.diag_indices(len(kernel))] += alpha
    if (factor := linear_algebra.cholesky(kernel)) is None:
        raise InputError(f"A penalty of {alpha:g} is too small for these examples.", key="alphas")
    return factor


def held_out_residuals(factor: Floats, dual: Floats, groups: Indices) -> Floats:
    """Return each row's residual from a fit without its group. This overwrites the factor.

    With A the inverse of the system, a group's residuals are its dual weights times the inverse of
    its block of A. For a group of one, that is the usual leave-one-out formula.
    """
    inverse = linear_algebra.invert(factor)
    residuals = dual / np.einsum("ij,ij->j", inverse, inverse)[:, None]
    order = np.argsort(groups, stable=True)
    for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        if len(rows) > 1:
            part = inverse[rows[0] :, rows]  # which is zero above its first row
            residuals[rows] = np.linalg.solve(part.T @ part, dual[rows])
    return residuals


def linear_ridge(
    rows: sparse.csr_matrix, targets: Floats, penalty: float, observed: Bools | None = None
) -> Callable[[slice], Floats]:
    """Return what gives the weights of a batch of labels, features x labels.

    The last column is constant, and takes the bias. Centring the others, and scaling each step by
    their sums of squares, brings conjugate gradients near the optimum in a few steps. With
    `observed`, each label is fitted on its known rows.
    """
    # A model that only predicts should not wait for Numba.
    from insdif_cli.learners._core.sparse_product import times_each

    columns = rows.T.tocsr()
    means = np.ravel(columns.sum(axis=1, dtype=float)) / max(rows.shape[0], 1)
    squares = np.ravel(columns.power(2).sum(axis=1, dtype=float))
    spreads = np.maximum(squares - rows.shape[0] * means**2, 0)

    def weights_for(batch: slice) -> Floats:
        is_known = None if observed is None else np.ascontiguousarray(observed[:, batch].T)
        shares = 1 if is_known is None else is_known.mean(axis=1, keepdims=True)
        scales = 1 / (shares * spreads + penalty)
        residual = times_each(columns, targets[:, batch].T)
        weights = np.zeros_like(residual)
        direction = scales * residual
        error = np.vecdot(residual, direction)
        enough = _TOLERANCE**2 * error
        for _ in range(_MOST_STEPS):
            if (error <= enough).all():
                break
            scores = times_each(rows, direction) - (direction @ means)[:, None]
            if is_known is not None:
                scores *= is_known
            image = times_each(columns, scores) + penalty * direction
            if is_known is not None:  # Over all rows, the scores' sum would be zero.
                image -= scores.sum(axis=1, keepdims=True) * means
            size = _ratio(error, np.vecdot(direction, image))
            weights += size * direction
            residual -= size * image
            scaled = scales * residual
            before = error
            error = np.vecdot(residual, scaled)
            direction = scaled + _ratio(error, before) * direction
        weights[:, -1] -= weights @ means / (means[-1] or 1)
        return weights.T.astype(np.float32, order="C")

    return weights_for


def _ratio(above: Floats, below: Floats) -> Floats:
    """A label that is solved already has zero for both."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)[:, None]
