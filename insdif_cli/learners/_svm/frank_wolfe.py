"""Rank-SVM's dual as the MATLAB program of 2007 solves it, which stops far from the optimum."""

import numpy as np
from scipy.optimize import fminbound

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.costs import require_memory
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
    gains, losses = true * len(labels) + example, false * len(labels) + example
    limits = C / pairs[example]

    program = Circulation(true, false, limits, n_labels)
    alpha, gradient = np.zeros(len(limits)), np.full(len(limits), -1.0)
    beta, scores = np.zeros(labels.size), np.zeros(labels.size)  # labels x examples, flat
    for rounds in range(1, _ROUNDS + 1):
        vertex = program.greatest() if rounds == 1 else program.cheapest(gradient)
        move = vertex - alpha
        slope = gradient @ move
        if rounds == _ROUNDS:
            break
        own_beta, own_scores = _beta_and_scores(kernel, vertex, gains, losses, n_labels)
        beta_move, score_move = own_beta.ravel() - beta, own_scores.ravel() - scores
        # Not the exact step, which is often far below this search's tolerance.
        step = fminbound(_change, 0, 1, (slope, beta_move @ score_move), xtol=_STEP_TOLERANCE)
        if step <= _LEAST_STEP or step * np.linalg.norm(move) <= _LEAST_MOVE:
            break
        beta += step * beta_move
        scores += step * score_move
        _advance(alpha, gradient, move, step, scores, gains, losses)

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


@compiled
def _beta_and_scores(
    kernel: Floats, vertex: Floats, gains: Indices, losses: Indices, n_labels: int
) -> tuple[Floats, Floats]:
    """A vertex is nearly all zeros, so most of the kernel is never read."""
    count = len(kernel)
    flat, scores = np.zeros(n_labels * count), np.zeros((n_labels, count))
    for variable, flow in enumerate(vertex):
        if flow != 0:
            flat[gains[variable]] += flow
            flat[losses[variable]] -= flow
    for example in range(count):
        row = kernel[example]
        for label in range(n_labels):
            own, weight = scores[label], flat[label * count + example]
            if weight != 0:
                for other in range(count):
                    own[other] += weight * row[other]
    return flat, scores


@compiled
def _advance(
    alpha: Floats,
    gradient: Floats,
    move: Floats,
    step: float,
    scores: Floats,
    gains: Indices,
    losses: Indices,
) -> None:
    for at in range(len(alpha)):
        alpha[at] += step * move[at]
        gradient[at] = scores[np.uintp(gains[at])] - scores[np.uintp(losses[at])] - 1
