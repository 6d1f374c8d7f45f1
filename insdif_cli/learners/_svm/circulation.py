"""The linear program in each Frank-Wolfe round, which is a least-cost circulation.

A variable is a flow from a true label to a false one, between 0 and its limit, and what enters a
label must leave it. There are only Q nodes, however many variables there are.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.learners._core.compiled import compiled, inlined

_LEAST_BARRIER = 1e-9  # below this, rounding in the reduced costs outweighs it
_MOST_NEWTON_STEPS = 200


class Circulation:
    def __init__(self, tails: Indices, heads: Indices, limits: Floats, n_nodes: int) -> None:
        # A flow that can never come back is 0, and would leave the program no interior.
        graph = sparse.coo_matrix((limits, (tails, heads)), (n_nodes, n_nodes))
        _, component = connected_components(graph, connection="strong")
        self._free = np.flatnonzero(component[tails] == component[heads])
        self._arcs, self._limits = (tails * n_nodes + heads)[self._free], limits[self._free]
        self._starts = np.searchsorted(np.sort(self._arcs), np.arange(n_nodes**2 + 1))
        self._prices, self._size = np.zeros(n_nodes), len(limits)

    def greatest(self) -> Floats:
        """The most flow in all. That has many optima, and this is their analytic centre."""
        # Variables with one arc and one limit are equal all along the central path.
        levels, level = np.unique(self._limits, return_inverse=True)
        kinds, kind, counts = np.unique(
            self._arcs * len(levels) + level, return_inverse=True, return_counts=True
        )
        arcs, own_level = np.divmod(kinds, max(1, len(levels)))
        ends = np.divmod(arcs, len(self._prices))
        flows = np.zeros(self._size)
        if len(kinds):
            flows[self._free] = _central_path(*ends, levels[own_level], counts, self._prices)[kind]
        return flows

    def cheapest(self, costs: Floats) -> Floats:
        """An exact optimum, starting from the prices that the last one left."""
        own, flows = costs.take(self._free), np.zeros(self._size)
        if np.abs(self._prices).max() > len(self._prices) * np.abs(own).max(initial=0):
            self._prices[:] = 0  # prices far above the costs would swallow their digits
        order = _grouped(np.argsort(own), self._arcs, self._starts)
        arguments = own.take(order), self._limits.take(order), self._starts, self._prices
        flows[self._free.take(order)] = _shortest_paths(*arguments)
        return flows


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
    """An interior-point method for costs of -1. At any prices the barrier's best flows have a
    closed form, so each step is a Newton step on the prices alone. Updates `prices`."""
    n_nodes = len(prices)

    def at(prices: Floats, barrier: float) -> tuple[Floats, Floats, Floats]:
        """The flows, how fast they fall as their cost rises, and each node's imbalance."""
        pull = (prices[tails] - prices[heads] - 1) * limits / (2 * barrier)
        nearer = limits / (1 + np.abs(pull) + np.hypot(1, pull))  # the distance to a bound
        flows = np.where(pull > 0, nearer, limits - nearer)
        slopes = counts / (barrier * (nearer**-2 + (limits - nearer) ** -2))
        return flows, slopes, outflow(tails, heads, counts * flows, n_nodes)

    barrier = limits.max()
    while True:
        for _ in range(_MOST_NEWTON_STEPS):
            flows, slopes, imbalance = at(prices, barrier)
            hessian = laplacian(tails, heads, slopes, n_nodes)
            step = np.linalg.lstsq(hessian, imbalance, rcond=1e-15)[0]
            decrement = np.sqrt(abs(step @ imbalance) / barrier)
            if decrement < 1e-4:
                break
            size = 1.0  # the damped step is always safe; a longer one, while it still climbs
            while size > 1 / (1 + decrement) and at(prices + size * step, barrier)[2] @ step < 0:
                size /= 2
            prices += max(size, 1 / (1 + decrement)) * step
        if barrier <= _LEAST_BARRIER * limits.max():
            return np.clip(flows - slopes / counts * (step[tails] - step[heads]), 0, limits)
        barrier /= 10


@compiled
def _grouped(order: Indices, arcs: Indices, starts: Indices) -> Indices:
    """`order` sorted by arc, and within an arc as it was."""
    result, place = np.empty_like(order), starts.copy()
    for variable in order:
        result[place[arcs[variable]]] = variable
        place[arcs[variable]] += 1
    return result


@compiled
def _shortest_paths(costs: Floats, limits: Floats, starts: Indices, prices: Floats) -> Floats:
    """Fill what is cheap at these prices, then cancel the imbalances along shortest paths.

    An arc's variables come in rising order of cost, and fill in that order. Updates `prices`.
    """
    n, flows = len(prices), np.zeros(len(costs))
    surplus, filling = np.zeros(n), starts[:-1].copy()  # each arc's first variable that is not full
    for p in range(n):
        for q in range(n):
            arc = p * n + q
            while filling[arc] < starts[arc + 1] and costs[filling[arc]] < prices[q] - prices[p]:
                flows[filling[arc]] = amount = limits[filling[arc]]
                surplus[p], surplus[q] = surplus[p] - amount, surplus[q] + amount
                filling[arc] += 1
    # The cheapest way to move flow from p to q: along a variable, or back against one.
    price_of, variable_of = np.empty((n, n)), np.empty((n, n), np.intp)
    for p in range(n):
        for q in range(n):
            _offer(p, q, costs, flows, starts, filling, price_of, variable_of)

    distance, before, is_open = np.empty(n), np.empty(n, np.intp), np.empty(n, np.bool_)
    tiny = 1e-13 * limits.sum()
    while True:
        sink = _search(surplus, tiny, price_of, prices, distance, before, is_open)
        if sink < 0:
            break
        amount, q = -surplus[sink], sink
        while before[q] >= 0:
            v = variable_of[before[q], q]
            room = limits[v] - flows[v] if v >= 0 else flows[~v]
            amount, q = min(amount, room), before[q]
        amount = min(amount, surplus[q])
        surplus[q], surplus[sink], q = surplus[q] - amount, surplus[sink] + amount, sink
        while before[q] >= 0:
            p = before[q]
            v = variable_of[p, q]
            if v < 0:
                flows[~v], filling[q * n + p] = flows[~v] - amount, ~v
            elif amount < limits[v] - flows[v]:
                flows[v] += amount
            else:
                flows[v], filling[p * n + q] = limits[v], v + 1
            _offer(p, q, costs, flows, starts, filling, price_of, variable_of)
            _offer(q, p, costs, flows, starts, filling, price_of, variable_of)
            q = p
    prices -= prices.mean()
    return flows


@inlined
def _offer(
    p: int,
    q: int,
    costs: Floats,
    flows: Floats,
    starts: Indices,
    filling: Indices,
    price_of: Floats,
    variable_of: Indices,
) -> None:
    """A variable to move back against is stored as ~ its index."""
    along, against = p * len(price_of) + q, q * len(price_of) + p
    price_of[p, q], last = np.inf, filling[against]
    if filling[along] < starts[along + 1]:
        price_of[p, q], variable_of[p, q] = costs[filling[along]], filling[along]
    if last == starts[against + 1] or flows[last] <= 0:
        last -= 1
    if last >= starts[against] and -costs[last] < price_of[p, q]:
        price_of[p, q], variable_of[p, q] = -costs[last], ~last


@inlined
def _search(
    surplus: Floats,
    tiny: float,
    price_of: Floats,
    prices: Floats,
    distance: Floats,
    before: Indices,
    is_open: Bools,
) -> int:
    """Dijkstra from the node with the most surplus to the nearest that lacks flow, or -1 if none
    has any to speak of. Raises the prices so that the path found costs nothing."""
    p = int(surplus.argmax())
    if surplus[p] <= tiny:
        return -1
    distance[:], before[:], is_open[:] = np.inf, -1, True
    distance[p] = 0
    while surplus[p] >= -tiny / (2 * len(prices)):
        is_open[p], nearest, least = False, -1, np.inf
        for q in range(len(prices)):
            if is_open[q]:
                through = distance[p] + max(price_of[p, q] + prices[p] - prices[q], 0.0)
                if through < distance[q]:
                    distance[q], before[q] = through, p
                if distance[q] < least:
                    nearest, least = q, distance[q]
        if nearest < 0:
            raise ArithmeticError("Rank-SVM's linear program lost its digits. Scale the features.")
        p = nearest
    for q in range(len(prices)):
        prices[q] += min(distance[q], distance[p])
    return p
