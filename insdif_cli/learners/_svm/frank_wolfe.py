"""Rank-SVM's dual as the MATLAB program of 2007 solves it, which stops far from the optimum."""

import numpy as np
from scipy.optimize import fminbound

from insdif_cli.arrays import Bools, Floats
from insdif_cli.learners._core.costs import require_memory
from insdif_cli.learners._svm import symmetric
from insdif_cli.learners._svm.circulation import Circulation, laplacian, outflow
from insdif_cli.learners._svm.solution import Solution

# That program's own constants. They decide the published rows, so they are not parameters.
_ROUNDS = 50
_STEP_TOLERANCE, _LEAST_STEP, _LEAST_MOVE = 1e-4, 1e-6, 1e-4
_OFF_BOUND = 1e-6


def solve(kernel: Floats, labels: Bools, C: float) -> Solution:
    """An example with no label or every label has no variable, and so no say."""
    n_labels, n_true = labels.shape[1], labels.sum(axis=1)
    pairs = n_true * (n_labels - n_true)
    what = f"Rank-SVM's dual of {pairs.sum():,} label pairs"
    require_memory(160 * pairs.sum() + 64 * n_labels**2, what, "Use fewer labels.")
    example, true = labels.nonzero()
    which, false = (~labels[example]).nonzero()
    example, true = example[which], true[which]
    gains, losses = example * n_labels + true, example * n_labels + false
    limits = C / pairs[example]

    program = Circulation(true, false, limits, n_labels)
    alpha, beta, scores = np.zeros(len(limits)), np.zeros(labels.size), np.zeros(labels.size)
    for rounds in range(1, _ROUNDS + 1):
        gradient = scores.take(gains) - scores.take(losses) - 1
        move = (program.greatest() if rounds == 1 else program.cheapest(gradient)) - alpha
        slope = gradient @ move
        if rounds == _ROUNDS:
            break
        beta_move = outflow(gains, losses, move, labels.size)
        score_move = symmetric.product(kernel, beta_move.reshape(labels.shape)).ravel()
        # Not the exact step, which is often far below this search's tolerance.
        step = fminbound(_change, 0, 1, (slope, beta_move @ score_move), xtol=_STEP_TOLERANCE)
        if step <= _LEAST_STEP or step * np.linalg.norm(move) <= _LEAST_MOVE:
            break
        alpha += step * move
        beta += step * beta_move
        scores += step * score_move

    inside = (alpha >= _OFF_BOUND) & (limits - alpha >= _OFF_BOUND)
    ends = true[inside], false[inside]
    normal = laplacian(*ends, np.ones(inside.sum()), n_labels)
    pulls = outflow(*ends, -gradient[inside], n_labels)
    biases = np.linalg.lstsq(normal, pulls, rcond=1e-12)[0].astype(float)
    primal = alpha.sum() - beta @ scores / 2 - slope  # -slope is the gap, at the best biases
    gap = float(-slope / primal) if primal > 0 else 0.0
    return Solution(beta.reshape(labels.shape), biases, scores.reshape(labels.shape), gap, rounds)


def _change(step: float, slope: float, curvature: float) -> float:
    return step * (slope + step * curvature / 2)
