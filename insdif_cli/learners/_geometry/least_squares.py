"""Least squares on the distances to medoids, without holding all of them at once."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack
from threadpoolctl import threadpool_limits

from insdif_cli.arrays import Floats
from insdif_cli.learners._core.costs import require_memory
from insdif_cli.learners._geometry.distances import Space, distance_blocks, nearest

Blocks = Callable[[], Iterator[tuple[slice, Floats]]]

# Reciprocal condition numbers of Phi'Phi.
_TRUSTED = 1e-11
_REPAIRABLE = 1e-14
# On two threads, OpenBLAS's symmetric product can crash above 15,000 columns.
_MOST_FOR_THREADS = 12_000
_WAY_OUT = "Use fewer medoids: lower `ratio`, or set `n_medoids`."


def check_memory(count: int, matrices: int = 1) -> None:
    require_memory(8 * matrices * count**2, f"Least squares on {count:,} medoids", _WAY_OUT)


def distance_weights(examples: Space, medoids: Space, targets: Floats) -> Floats:
    """The minimum-norm W, medoids x labels, that minimises |Phi W - targets|."""
    # Equal medoids give equal columns. The minimum norm shares one weight evenly among them.
    first_equal, _ = nearest(medoids, np.arange(len(medoids)), medoids)
    distinct, copy_of, copies = np.unique(first_equal, return_inverse=True, return_counts=True)
    centres = medoids[distinct]

    def blocks() -> Iterator[tuple[slice, Floats]]:
        return distance_blocks(examples, centres, cells=max(1 << 20, 1024 * len(centres)))

    with threadpool_limits(1) if len(centres) > _MOST_FOR_THREADS else nullcontext():
        weights = _by_cholesky(blocks, len(centres), targets)
    if weights is None:
        weights = _by_svd(blocks, np.sqrt(copies), targets)
    return (weights / copies[:, None])[copy_of]


def _by_cholesky(blocks: Blocks, count: int, targets: Floats) -> Floats | None:
    """Solve the normal equations, or return None where they are too ill-conditioned."""
    gram = np.zeros((count, count), order="F")
    moments = np.zeros((count, targets.shape[1]))
    for rows, phi in blocks():
        gram = blas.dsyrk(1.0, phi.T, beta=1.0, c=gram, overwrite_c=True)
        moments += blas.dgemm(1.0, phi.T, targets[rows])
    # Only the upper triangle is filled, and no entry is negative.
    norm = np.max(gram.sum(axis=0) + gram.sum(axis=1) - gram.diagonal())
    factor, failed = lapack.dpotrf(gram, overwrite_a=True, clean=False)
    # Cholesky can succeed on a singular matrix, so success alone proves nothing.
    reciprocal_condition = 0.0 if failed else lapack.dpocon(factor, norm)[0]
    if not reciprocal_condition > _REPAIRABLE:
        return None
    weights = lapack.dpotrs(factor, moments)[0]
    if reciprocal_condition < _TRUSTED:
        # One step of refinement wins back the digits that squaring Phi lost.
        residual = sum(phi.T @ (targets[rows] - phi @ weights) for rows, phi in blocks())
        weights += lapack.dpotrs(factor, residual)[0]
    return weights


def _by_svd(blocks: Blocks, column_scale: Floats, targets: Floats) -> Floats:
    """The paper's SVD, taken of the triangle that QR leaves of [Phi, targets]."""
    count = len(column_scale)
    check_memory(count, matrices=5)
    triangle = np.empty((0, count + targets.shape[1]))
    for rows, phi in blocks():
        stacked = np.vstack([triangle, np.hstack([phi * column_scale, targets[rows]])])
        triangle = linalg.qr(stacked, mode="r", overwrite_a=True)[0][: stacked.shape[1]]
    cutoff = np.finfo(float).eps * len(targets)
    solution = linalg.lstsq(triangle[:, :count], triangle[:, count:], cond=cutoff)[0]
    return solution * column_scale[:, None]
