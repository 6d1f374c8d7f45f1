"""Rank-SVM's dual as the MATLAB program of 2007 solves it, which stops far from the optimum."""

import numpy as np
from scipy import sparse
from scipy.optimize import fminbound

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.learners._core.memory import require_memory
from insdif_cli.learners._svm.circulation import Circulation, laplacian, outflow
from insdif_cli.learners._svm.solution import Solution

# That program's own constants. They decide the published rows, so they are not parameters.
_STEP_TOLERANCE = 1e-4
_LEAST_STEP = 1e-6
_LEAST_MOVE = 1e-4
_OFF_BOUND = 1e-6


def solve(kernel: Floats, labels: Bools, C: float, most_rounds: int) -> Solution:
    """An example with no label or every label has no variable, and so no say."""
    n_labels = labels.shape[1]
    n_true = labels.sum(axis=1)
    pairs = n_true * (n_labels - n_true)
    what = f"Rank-SVM's dual of {pairs.sum():,} label pairs"
    require_memory(160 * pairs.sum() + 64 * n_labels**2, what, "Use fewer labels.")
    example, true = labels.nonzero()
    which, false = (~labels[example]).nonzero()
    example = example[which]
    true = true[which]
    gains = true * len(labels) + example
    losses = false * len(labels) + example
    limits = C / pairs[example]

    program = Circulation(true, false, limits, n_labels)
    alpha = np.zeros(len(limits))
    gradient = np.full(len(limits), -1.0)
    beta, scores = np.zeros(labels.size), np.zeros(labels.size)  # labels x examples, flat
    for rounds in range(1, most_rounds + 1):
        vertex = program.greatest() if rounds == 1 else program.cheapest(gradient)
        vertex_beta = _net(vertex, gains, losses, labels.size)
        move = np.subtract(vertex, alpha, out=vertex)
        slope = gradient @ move
        if rounds == most_rounds:
            break
        # A vertex's beta is nearly all zeros, so most of the kernel is never read, and none twice.
        vertex_scores = (sparse.csc_matrix(vertex_beta.reshape(n_labels, -1)) @ kernel).ravel()
        beta_move = vertex_beta - beta
        score_move = vertex_scores - scores
        # Not the exact step, which is often far below this search's tolerance.
        step = fminbound(_change, 0, 1, (slope, beta_move @ score_move), xtol=_STEP_TOLERANCE)
        if step <= _LEAST_STEP or step * np.linalg.norm(move) <= _LEAST_MOVE:
            break
        beta += step * beta_move
        scores += step * score_move
        alpha += step * move
        gradient = scores[gains] - scores[losses] - 1

    inside = (alpha >= _OFF_BOUND) & (limits - alpha >= _OFF_BOUND)
    ends = true[inside], false[inside]
    normal = laplacian(*ends, np.ones(inside.sum()), n_labels)
    pulls = outflow(*ends, -gradient[inside], n_labels)
    biases = np.linalg.lstsq(normal, pulls, rcond=1e-12)[0].astype(float)
    primal = alpha.sum() - beta @ scores / 2 - slope  # -slope is the gap, at the best biases
    gap = float(-slope / primal) if primal > 0 else 0.0
    return Solution(
        beta.reshape(n_labels, -1).T, biases, scores.reshape(n_labels, -1).T, gap, rounds
    )


def _change(step: float, slope: float, curvature: float) -> float:
    return step * (slope + step * curvature / 2)


def _net(vertex: Floats, gains: Indices, losses: Indices, size: int) -> Floats:
    """Return what each label of each example gains from the flows, less what it loses."""
    used = np.flatnonzero(vertex != 0)
    flows = vertex[used]
    gained, lost = (np.bincount(ends[used], flows, size) for ends in (gains, losses))
    return np.subtract(gained, lost, dtype=float)
