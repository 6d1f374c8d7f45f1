"""Ridge regression for many labels at once: by a kernel's factor, or by conjugate gradients."""

from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, row_blocks
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.sparse_product import times_each
from insdif_cli.learners._geometry import linear_algebra

_STEPS = 20
_LABELS_AT_ONCE = 16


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


def linear_ridge(rows: sparse.csr_matrix, labels: Any, mean: Floats, penalty: float) -> Any:
    """Return the weights for the centred labels, features x labels, in single precision.

    A fixed number of steps on the dual costs time in step with the rows.
    """
    columns = rows.T.tocsr()
    weights = np.empty((rows.shape[1], labels.shape[1]), np.float32)

    def solve(batch: slice) -> None:
        residual = (labels[:, batch] - mean[batch]).T
        dual = np.zeros_like(residual)
        direction = residual.copy()
        squares = np.vecdot(residual, residual)
        for _ in range(_STEPS):
            image = times_each(rows, times_each(columns, direction)) + penalty * direction
            size = _ratio(squares, np.vecdot(direction, image))
            dual += size * direction
            residual = residual - size * image
            before = squares
            squares = np.vecdot(residual, residual)
            direction = residual + _ratio(squares, before) * direction
        weights[:, batch] = times_each(columns, dual).T

    threads.for_each(solve, row_blocks(labels.shape[1], 1, _LABELS_AT_ONCE))
    return weights


def _ratio(above: Floats, below: Floats) -> Floats:
    """A label that is solved already has zero for both."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)[:, None]
