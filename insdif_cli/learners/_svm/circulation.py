"""The linear program in each Frank-Wolfe round, which is a least-cost circulation.

A variable is a flow from a true label to a false one, between 0 and its limit, and what enters a
label must leave it. There are only Q nodes, however many variables there are.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from insdif_cli.arrays import Floats, Indices
from insdif_cli.learners._svm.shortest_paths import cheapest_flows

_LEAST_BARRIER = 1e-9  # below this, rounding in the reduced costs outweighs it
_MOST_NEWTON_STEPS = 200


class Circulation:
    def __init__(self, tails: Indices, heads: Indices, limits: Floats, n_nodes: int) -> None:
        # A flow that can never come back is 0, and would leave the program no interior.
        graph = sparse.coo_matrix((limits, (tails, heads)), (n_nodes, n_nodes))
        _, component = connected_components(graph, connection="strong")
        free = np.flatnonzero(component[tails] == component[heads])
        arcs = tails * n_nodes + heads
        # NumPy sorts small integers by radix.
        self._free = free[arcs[free].astype(np.min_scalar_type(n_nodes**2)).argsort(stable=True)]
        self._arcs = arcs[self._free]
        self._limits = limits
        self._prices = np.zeros(n_nodes)
        self._starts = np.searchsorted(self._arcs, np.arange(n_nodes**2 + 1))
        self._tiny = 1e-13 * self._limits[self._free].sum()

    def greatest(self) -> Floats:
        """Return the most flow in all. That has many optima, and this is their analytic centre."""
        # Variables with one arc and one limit are equal all along the central path.
        levels, level = np.unique(self._limits[self._free], return_inverse=True)
        kinds, kind, counts = np.unique(
            self._arcs * len(levels) + level, return_inverse=True, return_counts=True
        )
        arcs, own_level = np.divmod(kinds, max(1, len(levels)))
        ends = np.divmod(arcs, len(self._prices))
        flows = np.zeros(len(self._limits))
        if len(kinds):
            flows[self._free] = _central_path(*ends, levels[own_level], counts, self._prices)[kind]
        return flows

    def cheapest(self, costs: Floats) -> Floats:
        """Return an exact optimum, starting from the prices that the last one left."""
        self._prices -= self._prices.mean()
        dearest = max(costs.max(initial=0), -costs.min(initial=0))
        if np.abs(self._prices).max() > len(self._prices) * dearest:
            self._prices[:] = 0  # prices far above the costs would swallow their digits
        return cheapest_flows(
            costs, self._limits, self._free, self._starts, self._prices, self._tiny
        )


def laplacian(tails: Indices, heads: Indices, weights: Floats, n_nodes: int) -> Floats:
    links = np.bincount(tails * n_nodes + heads, weights, n_nodes**2).reshape(n_nodes, n_nodes)
    return np.diag((links + links.T).sum(axis=1)) - links - links.T


def outflow(tails: Indices, heads: Indices, flows: Floats, n_nodes: int) -> Floats:
    return np.asarray(
        np.bincount(tails, flows, n_nodes) - np.bincount(heads, flows, n_nodes), float
    )


def _central_path(
    tails: Indices, heads: Indices, limits: Floats, counts: Indices, prices: Floats
) -> Floats:
    """Run an interior-point method for costs of -1, and update `prices`.

    At any prices the barrier's best flows have a closed form, so each step is a Newton step on the
    prices alone.
    """
    n_nodes = len(prices)

    def at(prices: Floats, barrier: float) -> tuple[Floats, Floats, Floats]:
        """Return the flows, how fast they fall as their cost rises, and each node's imbalance."""
        pull = (prices[tails] - prices[heads] - 1) * limits / (2 * barrier)
        nearer = limits / (1 + np.abs(pull) + np.sqrt(1 + pull**2))  # the distance to a bound
        flows = np.where(pull > 0, nearer, limits - nearer)
        slopes = counts / (barrier * (1 / nearer**2 + 1 / (limits - nearer) ** 2))
        return flows, slopes, outflow(tails, heads, counts * flows, n_nodes)

    barrier = limits.max()
    while True:
        last = np.inf
        for _ in range(_MOST_NEWTON_STEPS):
            flows, slopes, imbalance = at(prices, barrier)
            hessian = laplacian(tails, heads, slopes, n_nodes)
            step = np.linalg.lstsq(hessian, imbalance, rcond=1e-15)[0]
            decrement = np.sqrt(abs(step @ imbalance) / barrier)
            # Near the centre each step squares it, until only rounding is left.
            if decrement < 1e-4 or last <= decrement < 0.1:
                break
            last = decrement
            size = 1.0  # the damped step is always safe; a longer one, while it still climbs
            while size > 1 / (1 + decrement) and at(prices + size * step, barrier)[2] @ step < 0:
                size /= 2
            prices += max(size, 1 / (1 + decrement)) * step
        if barrier <= _LEAST_BARRIER * limits.max():
            return np.clip(flows - slopes / counts * (step[tails] - step[heads]), 0, limits)
        barrier /= 10
