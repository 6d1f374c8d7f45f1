"""Many L2 logistic regressions on the same features at once, by L-BFGS.

Each is scikit-learn's `LogisticRegression(C=1)`: the summed log loss plus |w|^2 / 2, with a free
intercept, and softmax for more than two classes. Solving them in step turns matrix-vector products
into matrix products. Centring and a diagonal preconditioner reduce the iterations.
"""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from insdif_cli.arrays import Floats, Indices, Matrix, row_blocks
from insdif_cli.errors import InputError
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.sparse_product import times_each

_MEMORY = 6
_TOLERANCE = 1e-6  # of the gain still expected, relative to the loss
_MOST_ITERATIONS = 2000
_CELLS = 1 << 18  # of a batch's margins, so that they stay in cache


def fit_logistic(
    features: Matrix, classes: Indices, widths: Indices, weights: Floats, is_balanced: bool = False
) -> list[Floats]:
    """Return the weights, with the intercept last, for each row of `classes`.

    That is problems x examples, numbered from 0 without gaps. Two classes get one row of weights,
    more get a row for each class, and one class gets none. A problem uses only its first `widths`
    features.
    """
    design = _Design(features, weights)
    counts = classes.max(axis=1) + 1
    found = [np.empty((0, features.shape[1] + 1))] * len(classes)

    def solve(batch: Indices) -> None:
        count = counts[batch[0]]
        truth = classes[batch, None] == np.arange(0 if count > 2 else 1, count)[:, None]
        own = _balanced(classes[batch], count, weights) if is_balanced else weights
        for at, solution in zip(batch, _solve(design, truth, widths[batch], own), strict=True):
            intercepts = solution[:, -1] - solution[:, :-1] @ design.origin
            found[at] = np.column_stack([solution[:, :-1], intercepts])

    batches: list[Indices] = []
    for count in np.unique(counts[counts > 1]):
        problems = np.flatnonzero(counts == count)
        n_rows = count if count > 2 else 1
        blocks = row_blocks(
            len(problems), n_rows * max(features.shape), _CELLS, max(1, 32 // n_rows)
        )
        batches += (problems[block] for block in blocks)
    threads.for_each(solve, batches)
    return found


def _balanced(classes: Indices, count: int, weights: Floats) -> Floats:
    """Return weights for each problem, under which its classes have the same total."""
    totals = np.array([np.bincount(each, weights, count) for each in classes])
    return (weights * weights.sum() / (count * np.take_along_axis(totals, classes, 1)))[:, None]


def _of(weights: Floats, problems: Any) -> Floats:
    return weights if weights.ndim == 1 else weights[problems]


class _Design:
    """The features less their mean, with a column of ones. A sparse matrix is never shifted.

    Dense products are in single precision, whose error is far below the tolerance.
    """

    def __init__(self, features: Matrix, weights: Floats) -> None:
        if abs(features).max() > 1e18:
            raise InputError("The features are too large to square. Scale them first.")
        self.weights = weights
        total = weights.sum()
        self.origin = weights @ features / total
        if sparse.issparse(features):
            rows = features
            self._shift = self.origin
            variances = np.maximum(weights @ rows.power(2) / total - self.origin**2, 0)
        else:
            rows = features - self.origin
            self._shift = np.zeros_like(self.origin)
            variances = np.einsum("i,ij,ij->j", weights, rows, rows) / total
        self._rows = rows if sparse.issparse(rows) else rows.astype(np.float32)
        self._columns = self._rows.T.tocsr() if sparse.issparse(rows) else self._rows.T
        self.spread = total * np.append(variances, 1)

    def times(self, w: Floats) -> Floats:
        """Map problems x classes x columns to problems x classes x examples."""
        flat = w.reshape(-1, w.shape[2])
        margins = _product(self._rows, flat[:, :-1])
        margins += (flat[:, -1] - flat[:, :-1] @ self._shift)[:, None]
        return margins.reshape(*w.shape[:2], -1)

    def transposed_times(self, residuals: Floats) -> Floats:
        flat = residuals.reshape(-1, residuals.shape[2])
        sums = flat.sum(axis=1, keepdims=True)
        gradient = np.hstack([_product(self._columns, flat) - sums * self._shift, sums])
        return gradient.reshape(*residuals.shape[:2], -1)


def _product(matrix: Matrix, vectors: Floats) -> Floats:
    """Return the matrix times each row of `vectors`."""
    if sparse.issparse(matrix):
        return times_each(matrix, vectors)
    return (vectors.astype(np.float32) @ matrix.T).astype(np.float64)


def _loss(margins: Floats, truth: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return each problem's log loss, and its derivative by the margins.

    `truth` holds the weights.
    """
    if margins.shape[1] == 1:
        top = np.maximum(margins, 0)
        powers = np.exp(margins - top)
        totals = powers + np.exp(-top)
    else:
        top = margins.max(axis=1, keepdims=True)
        powers = np.exp(margins - top)
        totals = powers.sum(axis=1, keepdims=True)
    logs = np.log(totals) + top
    losses = logs[:, 0] @ weights if weights.ndim == 1 else _dot(logs, weights).ravel()
    losses -= _dot(truth, margins).ravel()
    powers *= weights / totals
    powers -= truth
    return losses, powers


def _dot(a: Floats, b: Floats) -> Floats:
    return np.vecdot(a.reshape(len(a), -1), b.reshape(len(b), -1))[:, None, None]


def _solve(design: _Design, is_class: Indices, widths: Indices, weights: Floats) -> Floats:
    """The examples' weights are the same for all problems, or are problems x 1 x examples."""
    columns = np.arange(len(design.spread))
    truth = is_class * weights
    penalised = (columns < columns[-1]).astype(float)
    shares = truth.sum(axis=2, keepdims=True) / design.weights.sum()
    is_used = (columns < widths[:, None, None]) | (columns == columns[-1])
    # The curvature at the start. It falls as a fit sharpens, hence the divisor.
    scaling = is_used / (shares * (1 - shares) * design.spread / 32 + penalised)

    w = np.zeros(scaling.shape)
    w[:, :, -1:] = np.log(shares / (1 - shares) if truth.shape[1] == 1 else shares)
    solved = w.copy()
    left = np.arange(len(w))
    margins = design.times(w)
    loss, residuals = _loss(margins, truth, weights)
    gradient = design.transposed_times(residuals)
    history = list[list[Floats]]()
    for _ in range(_MOST_ITERATIONS):
        direction = _direction(gradient, scaling, history)
        slope = _dot(gradient, direction).ravel()
        solved[left] = w
        goes_on = -slope > _TOLERANCE * loss
        if not goes_on.any():
            return solved
        if not goes_on.all():
            state: Any = left, w, margins, truth, scaling, loss, gradient, direction, slope
            left, w, margins, truth, scaling, loss, gradient, direction, slope = (
                a[goes_on] for a in state
            )
            weights = _of(weights, goes_on)
            history = [[part[goes_on] for part in entry] for entry in history]

        # Halve each step until it gains enough. That needs no further product with the features.
        change = design.times(direction)
        size = np.ones((len(w), 1, 1))
        trying = slice(None)
        bar = loss
        loss = loss.copy()
        residuals = np.empty(margins.shape)
        for _ in range(40):
            moved = (w[trying] + size[trying] * direction[trying])[:, :, :-1]
            trial = margins[trying] + size[trying] * change[trying]
            loss[trying], residuals[trying] = _loss(trial, truth[trying], _of(weights, trying))
            loss[trying] += _dot(moved, moved).ravel() / 2
            if not len(trying := np.flatnonzero(loss > bar + 1e-4 * size.ravel() * slope)):  # type: ignore[assignment]
                break
            size[trying] /= 2
        step = size * direction
        before = gradient
        w += step
        margins += size * change
        gradient = design.transposed_times(residuals) + penalised * w
        curvature = np.maximum(_dot(step, gradient - before), 1e-300)
        history = [*history[1 - _MEMORY :], [step, gradient - before, curvature]]
    warnings.warn(
        "Logistic regression did not converge. Scale the features.", ConvergenceWarning, 2
    )
    return solved


def _direction(gradient: Floats, scaling: Floats, history: list[list[Floats]]) -> Floats:
    """Run the two-loop recursion of L-BFGS, for every problem."""
    direction = -gradient
    sizes = []
    for step, change, curvature in reversed(history):
        sizes.append(_dot(step, direction) / curvature)
        direction -= sizes[-1] * change
    direction = _scaled(direction, scaling)
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / np.maximum(_dot(change, _scaled(change, scaling)), 1e-300)
    for (step, change, curvature), size in zip(history, reversed(sizes), strict=True):
        direction += (size - _dot(change, direction) / curvature) * step
    return direction


def _scaled(vector: Floats, scaling: Floats) -> Floats:
    """Apply the preconditioner. Softmax weights sum to 0 over the classes, and must stay so."""
    scaled = scaling * vector
    if vector.shape[1] > 1:
        totals = np.maximum(scaling.sum(axis=1, keepdims=True), 1e-300)
        scaled -= scaling * (scaled.sum(axis=1, keepdims=True) / totals)
    return scaled
