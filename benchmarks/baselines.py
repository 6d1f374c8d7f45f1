"""The linear algebra that a learner cannot do without."""

import numpy as np
from scipy import linalg

from insdif_cli.arrays import Floats


def insdif_floor(X: Floats, count: int) -> None:
    """One N x M distance product, Phi'Phi, and its Cholesky factor."""
    products = X @ X[:count].T
    gram = products.T @ products
    gram[np.diag_indices(count)] += 1  # bare products have low rank; the work is the same
    linalg.cholesky(gram.T, overwrite_a=True, check_finite=False)
