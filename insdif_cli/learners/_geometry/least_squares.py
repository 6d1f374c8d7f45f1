"""Least squares on the distances to medoids, without holding all of them at once."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from insdif_cli.arrays import Floats, Indices, row_blocks
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import require_memory
from insdif_cli.learners._geometry import linear_algebra
from insdif_cli.learners._geometry.distances import Space, fill_distances, nearest

Blocks = Iterable[tuple[slice, Floats]]

# Reciprocal condition numbers of Phi'Phi.
_TRUSTED = 1e-11
_REPAIRABLE = 1e-14
_WAY_OUT = "Use fewer medoids: lower `ratio`, or set `n_medoids`."


def check_memory(count: int, matrices: int = 1) -> None:
    require_memory(8 * matrices * count**2, f"Least squares on {count:,} medoids", _WAY_OUT)


def distance_weights(examples: Space, medoids: Indices, targets: Floats) -> Floats:
    """Return the minimum-norm W, medoids x labels, that minimises |Phi W - targets|."""
    # Equal medoids give equal columns. The minimum norm shares one weight evenly among them.
    centres = examples[medoids]
    first_equal, _ = nearest(centres, centres)
    distinct, copy_of, copies = np.unique(first_equal, return_inverse=True, return_counts=True)

    def blocks() -> Blocks:
        return tall_blocks(examples, centres[distinct])

    weights = _by_cholesky(blocks, len(distinct), targets)
    if weights is None:
        weights = _by_svd(blocks, np.sqrt(copies), targets)
    return (weights / copies[:, None])[copy_of]


def tall_blocks(examples: Space, centres: Space) -> Blocks:
    """Yield blocks of the distances, with enough rows for efficient products."""
    for rows in row_blocks(len(examples), len(centres), cells=1 << 21, least=1024):
        block = np.empty((rows.stop - rows.start, len(centres)))
        fill_distances(block, examples[rows], centres)
        yield rows, block


def normal_equations(blocks: Blocks, count: int, targets: Floats) -> tuple[Floats, Floats]:
    """Return Phi'Phi as a lower triangle, and Phi' targets."""
    gram = np.zeros((count, count), order="F")
    moments = np.zeros((count, targets.shape[1]))
    for rows, phi in blocks:
        linear_algebra.add_gram(gram, phi)
        with threads.in_blas():
            moments += phi.T @ targets[rows]
    return gram, moments


def _by_cholesky(blocks: Callable[[], Blocks], count: int, targets: Floats) -> Floats | None:
    """Solve the normal equations, or return None where they are too ill-conditioned."""
    gram, moments = normal_equations(blocks(), count, targets)
    # Only the lower triangle is filled, and no entry is negative.
    norm = np.max(gram.sum(axis=0) + gram.sum(axis=1) - gram.diagonal())
    # Cholesky can succeed on a singular matrix, so success alone proves nothing.
    factor = linear_algebra.cholesky(gram)
    reciprocal_condition = 0.0 if factor is None else lapack.dpocon(factor, norm, "L")[0]
    if factor is None or not reciprocal_condition > _REPAIRABLE:
        return None
    weights = linear_algebra.solve(factor, moments)
    if reciprocal_condition < _TRUSTED:
        # One step of refinement wins back the digits that squaring Phi lost.
        residual: Any = sum(phi.T @ (targets[rows] - phi @ weights) for rows, phi in blocks())
        weights += linear_algebra.solve(factor, residual)
    return weights


def _by_svd(blocks: Callable[[], Blocks], column_scale: Floats, targets: Floats) -> Floats:
    """Solve by the paper's SVD, taken of the triangle that QR leaves of [Phi, targets]."""
    count = len(column_scale)
    check_memory(count, matrices=5)
    triangle = np.empty((0, count + targets.shape[1]))
    for rows, phi in blocks():
        stacked = np.vstack([triangle, np.hstack([phi * column_scale, targets[rows]])])
        triangle = linalg.qr(stacked, mode="r", overwrite_a=True)[0][: stacked.shape[1]]
    cutoff = np.finfo(float).eps * len(targets)
    solution = linalg.lstsq(triangle[:, :count], triangle[:, count:], cond=cutoff)[0]
    return solution * column_scale[:, None]
