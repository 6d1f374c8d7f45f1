"""The proximal operators of the L1 norm and of the nuclear norm."""

import numpy as np

from insdif_cli.arrays import Floats


def soft_threshold(values: Floats, amount: Floats | float) -> Floats:
    """Move every entry towards zero by the amount, stopping at zero."""
    return values - np.clip(values, -amount, amount)


def threshold_singular_values(matrix: Floats, amount: float) -> tuple[Floats, float]:
    """Return the matrix with its singular values soft-thresholded, and the sum of those."""
    if matrix.shape[0] < matrix.shape[1]:
        transposed, total = threshold_singular_values(matrix.T, amount)
        return transposed.T, total
    # From the Gram matrix, which is several times faster than an SVD of a tall matrix. It blurs
    # only the singular values below 1e-8 of the largest.
    squares, right = np.linalg.eigh(matrix.T @ matrix)
    is_kept = squares > amount**2
    singular_values = np.sqrt(squares[is_kept])
    right = right[:, is_kept]
    shrinking = (right * (1 - amount / singular_values)) @ right.T
    return matrix @ shrinking, float(np.sum(singular_values - amount))
