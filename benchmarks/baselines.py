"""What a careful person would write with NumPy alone."""

import numpy as np
from scipy import linalg

from insdif_cli.arrays import Bools, Floats, row_blocks
from tests.literal import k_medoids


def insdif_with_bags(X: Floats, Y: Bools, test: Floats) -> Floats:
    """The paper's algorithm: explicit bags, Hausdorff distances by matrix products, and SVD."""
    prototypes = Y.T @ X / Y.sum(axis=0)[:, None]
    bags, test_bags = (rows[:, None] - prototypes for rows in (X, test))
    distances = _hausdorff(bags, bags)
    np.fill_diagonal(distances, 0)
    medoids = k_medoids(distances, len(X) // 5, seed=0)
    weights = np.linalg.pinv(distances[:, medoids]) @ np.where(Y, 1, -1)
    return _hausdorff(test_bags, bags[medoids]) @ weights


def _hausdorff(bags: Floats, others: Floats) -> Floats:
    size, width = bags.shape[1:]
    # Instance by instance, so that the minima run over whole rows.
    theirs = others.swapaxes(0, 1).reshape(-1, width)
    their_norms, result = np.square(theirs).sum(axis=1), np.empty((len(bags), len(others)))
    for block in row_blocks(len(bags), size * len(theirs), cells=1 << 22):
        mine = bags[block].reshape(-1, width)
        squared = (-2 * mine) @ theirs.T
        squared += their_norms
        squared += np.square(mine).sum(axis=1)[:, None]
        pairs = squared.reshape(-1, size, size, len(others))
        result[block] = np.maximum(pairs.min(axis=1).max(axis=1), pairs.min(axis=2).max(axis=1))
    return np.sqrt(np.maximum(result, 0))


def insdif_floor(X: Floats, count: int) -> None:
    """One N x M distance product, Phi'Phi, and its Cholesky factor."""
    products = X @ X[:count].T
    gram = products.T @ products
    gram[np.diag_indices(count)] += 1  # bare products have low rank; the work is the same
    linalg.cholesky(gram.T, overwrite_a=True, check_finite=False)
