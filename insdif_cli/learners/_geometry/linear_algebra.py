"""SciPy's symmetric routines, in place and on every core.

A symmetric matrix is in Fortran order, and only its lower triangle counts.
"""

from contextlib import AbstractContextManager

import numpy as np
from scipy.linalg import cho_solve, get_blas_funcs, get_lapack_funcs
from threadpoolctl import threadpool_limits

from insdif_cli.arrays import Floats, row_blocks
from insdif_cli.learners._core import threads

_MOST_THREADED = 15_000  # columns. OpenBLAS's threaded symmetric product can crash above this.


def add_gram(matrix: Floats, rows: Floats) -> None:
    """Add rows' rows to the matrix."""
    with _cores_for(matrix):
        get_blas_funcs("syrk", [matrix])(1.0, rows.T, 1.0, matrix, lower=True, overwrite_c=True)


def cholesky(matrix: Floats) -> Floats | None:
    """Overwrite the matrix with its factor L. Return None if it is not positive definite."""
    with _cores_for(matrix):
        factor, failed = get_lapack_funcs("potrf", [matrix])(matrix, lower=True, overwrite_a=True)
    return None if failed else factor


def solve(factor: Floats, targets: Floats) -> Floats:
    """Return (L L')^-1 targets."""
    with threads.in_blas():
        solution = cho_solve((factor, True), targets.astype(factor.dtype), check_finite=False)
    return solution.astype(np.float64, copy=False)


def invert(factor: Floats) -> Floats:
    """Overwrite L with its inverse."""
    with threads.in_blas():
        return get_lapack_funcs("trtri", [factor])(factor, lower=True, overwrite_c=True)[0]


def quadratic_forms(inverse: Floats, rows: Floats) -> Floats:
    """Return v' (L L')^-1 v for each row v, given the inverse of L."""
    # By panels, which skip most of the zeros above the diagonal.
    panels = row_blocks(len(inverse), 1, 512)
    products = (rows[:, : panel.stop] @ inverse[panel, : panel.stop].T for panel in panels)
    return np.sum([np.vecdot(each, each) for each in products], axis=0)


def _cores_for(matrix: Floats) -> AbstractContextManager[object]:
    return threads.in_blas() if len(matrix) <= _MOST_THREADED else threadpool_limits(1)
