"""Slow, obvious versions of the methods, written straight from their definitions."""

from itertools import pairwise

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import fminbound, linprog
from scipy.spatial.distance import cdist, pdist

from insdif_cli.learners._geometry.medoids import random_partition


def hausdorff(a, b):
    between = cdist(a, b)
    return max(between.min(axis=1).max(), between.min(axis=0).max())


def average(a, b):
    between = cdist(a, b)
    return (between.min(axis=1).mean() + between.min(axis=0).mean()) / 2


def first_least(values):
    return np.flatnonzero(values <= values.min() * (1 + 1e-9))[0]


def nearest_rows(x, X, candidates, k):
    return sorted(candidates, key=lambda j: (float(f"{np.linalg.norm(x - X[j]):.9g}"), j))[:k]


def prototype_bag(x, X, Y, own=None):
    return np.array([x - X[label].mean(axis=0) for label in Y.T if label.any()])


def neighbour_bag(x, X, Y, own=None, k=10):
    pools = ([j for j in np.flatnonzero(label) if j != own] for label in Y.T)
    return np.array([x - X[nearest_rows(x, X, pool, k)].mean(axis=0) for pool in pools if pool])


def k_medoids(distances, count, seed):
    groups, medoids = random_partition(len(distances), count, np.random.RandomState(seed)), None
    for _ in range(100):
        members = [np.flatnonzero(groups == group) for group in range(count)]
        updated = [each[first_least(distances[np.ix_(each, each)].sum(axis=1))] for each in members]
        if updated == medoids:
            break
        medoids = updated
        groups = np.array([first_least(row[medoids]) for row in distances])
        groups[medoids] = range(count)
    return medoids


def insdif(X, Y, test, count, seed=0, bag=prototype_bag, distance=hausdorff):
    bags = [bag(x, X, Y, own=i) for i, x in enumerate(X)]
    distances = np.array([[distance(a, b) for b in bags] for a in bags])
    medoids = k_medoids(distances, count, seed)
    weights = np.linalg.pinv(distances[:, medoids], rcond=1e-12) @ np.where(Y, 1, -1)
    test_bags = [bag(x, X, Y) for x in test]
    return np.array([[distance(each, bags[m]) for m in medoids] for each in test_bags]) @ weights


def _sums(w, Y, rows):
    return (w * Y)[rows].sum(axis=0), (w * ~Y)[rows].sum(axis=0)


def _votes(w, Y, rows, e):
    positive, negative = _sums(w, Y, rows)
    return np.log((positive + e) / (negative + e)) / 2


def _best_test(X, Y, w, preconditions):
    best = (np.inf,)
    for parent, inside in enumerate(preconditions):
        for feature, column in enumerate(X.T):
            for low, high in pairwise(np.unique(column[inside])):
                sides = inside & (column <= low), inside & (column > low)
                z = sum(2 * np.sqrt(np.prod(_sums(w, Y, side), axis=0)).sum() for side in sides)
                if z + w[~inside].sum() < best[0] - 1e-11:
                    best = z + w[~inside].sum(), parent, feature, (low + high) / 2
    return best[1:]


def boost(X, Y, rounds, e, alternating):
    """The rules as (precondition, feature, threshold), and the training scores."""
    y, everyone, rules = np.where(Y, 1, -1), np.ones(len(X), bool), []
    preconditions, scores = [everyone], np.zeros(Y.shape)
    if alternating:
        scores += _votes(np.full(Y.shape, 1 / Y.size), Y, everyone, e)
    for _ in range(rounds):
        w = np.exp(-y * scores) / np.exp(-y * scores).sum()
        parent, feature, threshold = _best_test(X, Y, w, preconditions)
        rules.append((parent, feature, threshold))
        for test in (X[:, feature] <= threshold, X[:, feature] > threshold):
            side = preconditions[parent] & test
            scores[side] += _votes(w, Y, side, e)
            preconditions += [side] * alternating
    return rules, scores


def mlknn(X, Y, test, k=10, s=1):
    def votes(x, own=None):
        return Y[nearest_rows(x, X, [j for j in range(len(X)) if j != own], k)].sum(axis=0)

    seen, scores = np.array([votes(x, i) for i, x in enumerate(X)]), []
    for x in test:
        same, n = seen == votes(x), Y.sum(axis=0)
        prior = (s + n) / (2 * s + len(X))
        on = prior * (s + (same & Y).sum(axis=0)) / (s * (k + 1) + n)
        off = (1 - prior) * (s + (same & ~Y).sum(axis=0)) / (s * (k + 1) + len(X) - n)
        scores.append(on / (on + off))
    return np.array(scores)


def cnmf_matrices(X, Y, test):
    everything = np.vstack([X, test])
    lengths = np.linalg.norm(everything, axis=1, keepdims=True)
    unit = everything / np.where(lengths > 0, lengths, 1)
    A, T = np.maximum(unit @ unit.T, 0), Y.astype(float)
    D = cdist(T.T, T.T, "sqeuclidean")
    B = np.exp(-D / D[D > 0].mean())
    return A, B * A[: len(X), : len(X)].mean() / (T @ B @ T.T).mean()


def cnmf(X, Y, test, iterations=10, C=100):
    A, B = cnmf_matrices(X, Y, test)
    T = np.vstack([Y, np.tile(Y.mean(axis=0) + 1e-6, (len(test), 1))])
    H = B @ T.T
    for _ in range(iterations):
        H = H * (T.T @ A + C * B @ T.T) / (T.T @ T @ H + C * H + 1e-300)
        T[len(X) :] *= ((A @ H.T + C * H.T @ B) / (T @ (H @ H.T + C * B @ B) + 1e-300))[len(X) :]
    return T[len(X) :]


def ridge(X, Y, test, alpha, bandwidth=None, centres=None):
    bandwidth, centres = bandwidth or pdist(X).mean(), X if centres is None else centres
    K, Kc, Kt = (np.exp(-2 * cdist(rows, centres) / bandwidth) for rows in (X, centres, test))
    y = np.where(Y, 1.0, -1.0)
    return y.mean(0) + Kt @ np.linalg.solve(K.T @ K + alpha * Kc, K.T @ (y - y.mean(0)))


def dual_problem(K, Y, C):
    """The matrix from dual variables to beta, the dual's Hessian, and each variable's limit."""
    pairs = [
        (i, p, q) for i, y in enumerate(Y) for p in np.flatnonzero(y) for q in np.flatnonzero(~y)
    ]
    to_beta = np.zeros((*Y.shape, len(pairs)))
    for index, (i, p, q) in enumerate(pairs):
        to_beta[i, p, index], to_beta[i, q, index] = 1, -1
    limits = np.array([C / (Y[i].sum() * (~Y[i]).sum()) for i, *_ in pairs])
    return to_beta, np.einsum("ila,ij,jlb->ab", to_beta, K, to_beta, optimize=True), limits


def analytic_centre(A, limits):
    """Of the v with the greatest sum, where A v = 0 and 0 <= v <= limits."""
    bounds = np.c_[0 * limits, limits]
    best = linprog(-np.ones(len(limits)), A_eq=A, b_eq=0 * A[:, 0], bounds=bounds).fun
    face = {"A_eq": np.vstack([A, np.ones(len(limits))]), "b_eq": np.r_[0 * A[:, 0], -best]}
    costs = np.vstack([np.eye(len(limits)), -np.eye(len(limits))])
    corners = np.array([linprog(cost, bounds=bounds, **face).x for cost in costs])
    v, free = corners.mean(axis=0), np.ptp(corners, axis=0) > 1e-9
    directions = null_space(face["A_eq"][:, free])
    for _ in range(200):  # damped Newton on the sum of the logs of the distances to the bounds
        low, high = v[free], (limits - v)[free]
        slope = directions.T @ (1 / low - 1 / high)
        step = np.linalg.solve(directions.T * (low**-2 + high**-2) @ directions, slope)
        v[free] += directions @ step / (1 + np.sqrt(abs(slope @ step)))
    return v


def frank_wolfe(K, Y, C=1):
    """Rank-SVM's solver of 2007, with a general solver in the loop. Returns beta and the biases."""
    to_beta, hessian, limits = dual_problem(K, Y, C)
    A, a = to_beta.sum(axis=0), 0 * limits
    for round_ in range(1, 51):
        g = hessian @ a - 1
        bounds = np.c_[0 * limits, limits]
        v = linprog(g, A_eq=A, b_eq=0 * A[:, 0], bounds=bounds).x if a.any() else None
        d = (analytic_centre(A, limits) if v is None else v) - a

        def objective(t, a=a, d=d):
            return (a + t * d) @ hessian @ (a + t * d) / 2 - (a + t * d).sum()

        t = fminbound(objective, 0, 1, xtol=1e-4)
        if t <= 1e-6 or t * np.linalg.norm(d) <= 1e-4 or round_ == 50:
            break
        a = a + t * d
    inside = (a >= 1e-6) & (limits - a >= 1e-6)
    return to_beta @ a, np.linalg.pinv(A.T[inside], 1e-9) @ -g[inside]


def boostexter_by_cumulative_sums(X, Y, test, rounds=500):
    order = np.argsort(X.T, axis=1)
    values = np.take_along_axis(X.T, order, axis=1)
    y, e = np.where(Y, 1, -1), 0.5 / Y.size
    w, scores = np.full(Y.shape, 1 / Y.size), np.zeros((len(test), Y.shape[1]))
    for _ in range(rounds):
        positive, negative, z = w * Y, w * ~Y, np.empty(order.shape)
        for feature, rows in enumerate(order):
            p, m = positive[rows].cumsum(axis=0), negative[rows].cumsum(axis=0)
            z[feature] = (np.sqrt(p * m) + np.sqrt((p[-1] - p) * (m[-1] - m))).sum(axis=1)
        z = np.where(np.diff(values) > 0, z[:, :-1], np.inf)
        feature, place = np.unravel_index(z.argmin(), z.shape)
        threshold = values[feature, place : place + 2].mean()
        for is_right in (False, True):
            side = (X[:, feature] > threshold) == is_right
            votes = np.log((positive[side].sum(axis=0) + e) / (negative[side].sum(axis=0) + e)) / 2
            w[side] *= np.exp(-y[side] * votes)
            scores[(test[:, feature] > threshold) == is_right] += votes
        w /= w.sum()
    return scores
