"""Coordinate ascent on Rank-SVM's dual, which has a variable per (example, true, false label)."""

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.memory import require_memory
from insdif_cli.learners._svm.solution import Solution


def solve(
    kernel: Floats, labels: Bools, C: float, tol: float, max_epochs: int, rng: np.random.RandomState
) -> Solution:
    n_true = labels.sum(axis=1)
    pairs = n_true * (labels.shape[1] - n_true)
    require_memory(
        8 * pairs.sum(), f"Rank-SVM's dual of {pairs.sum():,} label pairs", "Use fewer labels."
    )
    true_first = np.argsort(~labels, axis=1, stable=True)
    limits = C / np.maximum(pairs, 1)
    starts = pairs.cumsum() - pairs
    alpha = np.zeros(pairs.sum())
    beta = np.zeros(labels.shape)
    scores = np.zeros(labels.shape[::-1])  # labels x examples: a label's update is contiguous

    gap = np.inf
    epochs = 0
    while gap > tol and epochs < max_epochs:
        order = rng.permutation(len(labels))
        _sweep(kernel, order, true_first, n_true, limits, starts, alpha, beta, scores)
        half_norm = np.vdot(beta, scores.T) / 2
        primal = half_norm + _hinge_loss(true_first, n_true, limits, scores)
        gap = float((primal - (alpha.sum() - half_norm)) / primal) if primal > 0 else 0.0
        epochs += 1
    return Solution(beta, np.zeros(len(scores)), scores.T, gap, epochs)


@compiled
def _sweep(
    kernel: Floats,
    order: Indices,
    true_first: Indices,
    n_true: Indices,
    limits: Floats,
    starts: Indices,
    alpha: Floats,
    beta: Floats,
    scores: Floats,
) -> None:
    n_labels, n_examples = scores.shape
    example_scores = np.empty(n_labels)
    change = np.empty(n_labels)
    for i in order:
        diagonal = kernel[i, i]
        limit = limits[i]
        pair = starts[i]
        rate = 0.5 / diagonal
        for label in range(n_labels):
            example_scores[label] = scores[true_first[i, label], i]
            change[label] = 0.0
        for p in range(n_true[i]):
            for q in range(n_true[i], n_labels):
                updated = min(
                    max(alpha[pair] + (1 - example_scores[p] + example_scores[q]) * rate, 0.0),
                    limit,
                )
                step = updated - alpha[pair]
                if step != 0:
                    alpha[pair] = updated
                    change[p], change[q] = change[p] + step, change[q] - step
                    example_scores[p], example_scores[q] = (
                        example_scores[p] + step * diagonal,
                        example_scores[q] - step * diagonal,
                    )
                pair += 1
        for place in range(n_labels):
            label = true_first[i, place]
            step = change[place]
            if step != 0:
                beta[i, label] += step
                for j in range(n_examples):
                    scores[label, j] += step * kernel[i, j]


@compiled
def _hinge_loss(true_first: Indices, n_true: Indices, limits: Floats, scores: Floats) -> float:
    loss = 0.0
    for i in range(len(n_true)):
        for p in range(n_true[i]):
            for q in range(n_true[i], len(scores)):
                margin = scores[true_first[i, p], i] - scores[true_first[i, q], i]
                loss += limits[i] * max(0.0, 1 - margin)
    return loss
