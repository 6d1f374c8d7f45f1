"""Robust feature selection, by iteratively reweighted least squares."""

import math
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Indices, Matrix, dense, row_blocks
from insdif_cli.errors import InputError
from insdif_cli.learners._core.memory import require_memory
from insdif_cli.learners._geometry import linear_algebra
from insdif_cli.selectors.base import Selector

_MOST_STEPS = 200
_TOLERANCE = 1e-5  # of the objective, for what one step gains
_SHORTEST = 1e-6  # a row's length, so that no weight is infinite


@dataclass(eq=False, repr=False)
class RFS(Selector):
    """Nie, Huang, Cai and Ding's robust feature selection (2010).

    It minimises the lengths of the rows of XW - Y, plus gamma times those of the rows of W, and
    ranks the features by their rows of W.

    Args:
        keep: a share of the features below 1, or a count; by default all.
        gamma: the weight of the penalty.

    Attributes:
        order_: the features' numbers, the best first.
        scores_: the length of each feature's row of W, shape (features,).
        objective_: the value that was reached.
    """

    _: KW_ONLY
    gamma: float = 1.0

    def _order(self, features: Matrix, labels: Bools) -> Indices:
        if not (isinstance(self.gamma, Real) and 0 < self.gamma < math.inf):
            raise InputError(f"gamma must be a number above 0, not {self.gamma!r}.", key="gamma")
        what = f"rfs on {features.shape[0]:,} rows of {features.shape[1]:,} features"
        require_memory(24 * min(features.shape) ** 2, what, "Use scls.")
        errors = np.ones(features.shape[0])
        lengths = np.ones(features.shape[1])
        self.objective_ = math.inf
        for _ in range(_MOST_STEPS):
            weights = _weighted_ridge(features, labels, errors, lengths, self.gamma)
            errors = np.linalg.norm(features @ weights - labels, axis=1)
            lengths = np.linalg.norm(weights, axis=1)
            before = self.objective_
            self.objective_ = float(errors.sum() + self.gamma * lengths.sum())
            if before - self.objective_ <= _TOLERANCE * self.objective_:
                break
        self.scores_ = lengths
        return np.argsort(-lengths, stable=True)


def _weighted_ridge(
    features: Matrix, labels: Bools, errors: Floats, lengths: Floats, gamma: float
) -> Floats:
    """Minimise each row's squared error over `errors`, plus gamma |W's row|² over `lengths`.

    That is plain ridge regression on rescaled rows and columns, solved in the smaller of the two.
    """
    active = np.flatnonzero(lengths > _SHORTEST * lengths.max())
    by_row = sparse.diags(np.maximum(errors, _SHORTEST) ** -0.5)
    by_column = sparse.diags(np.sqrt(lengths[active]))
    weights = np.zeros((len(lengths), labels.shape[1]))
    if not active.size:
        return weights
    scaled = by_row @ features[:, active] @ by_column
    targets = by_row @ labels.astype(float)
    if len(active) <= len(errors):
        solution = _solved(scaled, gamma, scaled.T @ targets)
    else:
        solution = scaled.T @ _solved(scaled.T, gamma, targets)
    weights[active] = by_column @ solution
    return weights


def _solved(rows: Any, gamma: float, right: Floats) -> Floats:
    """Return (rows' rows + gamma I)^-1 right."""
    size = rows.shape[1]
    rows = rows.tocsr() if sparse.issparse(rows) else rows
    gram = np.zeros((size, size), order="F")
    np.fill_diagonal(gram, gamma)
    if sparse.issparse(rows) and rows.nnz < 0.03 * math.prod(rows.shape):
        gram += dense(rows.T @ rows)
    else:
        for block in row_blocks(rows.shape[0], size, 1 << 22):
            linear_algebra.add_gram(gram, np.ascontiguousarray(dense(rows[block])))
    if (factor := linear_algebra.cholesky(gram)) is None:
        raise InputError("The features' values are too large for rfs. Give a `scale`.")
    return linear_algebra.solve(factor, right)
