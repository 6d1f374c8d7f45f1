"""A least-cost circulation by successive shortest paths.

An arc's variables fill in rising order of cost. Few of them ever do, so each arc is sorted only as
far as it is used.
"""

from typing import NamedTuple

import numpy as np

from insdif_cli.arrays import Floats, Indices
from insdif_cli.learners._core.compiled import compiled, inlined
from insdif_cli.learners._core.lanes import (
    LANES,
    broadcast,
    least,
    load,
    maximum,
    minimum,
    store,
    where_at_least,
)
from insdif_cli.learners._geometry.scans import first_at_most, least_of


class _Queues(NamedTuple):
    """Arc p -> q is number p n + q, and has the places from its start to the next arc's."""

    variables: Indices  # at each place, as are the costs
    costs: Floats
    starts: Indices
    filling: Indices  # each arc's first place that is not full
    unsorted: Indices  # and the first beyond those in order


class _Search(NamedTuple):
    """A value for each node, padded to whole lanes. Nodes are numbered in floats, to share them."""

    nodes: Floats
    prices: Floats
    distance: Floats
    before: Floats
    closed: Floats  # infinite once its distance is final, and until then 0


@compiled
def cheapest_flows(
    costs: Floats, limits: Floats, by_arc: Indices, starts: Indices, prices: Floats, tiny: float
) -> Floats:
    """Fill what is cheap at these prices, then cancel the imbalances along shortest paths, down to
    `tiny`. Updates `prices`.

    `by_arc` lists the variables that may flow, and each arc's begin at one of `starts`.
    """
    n, flows, own_costs = len(prices), np.zeros(len(costs)), np.empty(len(by_arc))
    for place, variable in enumerate(by_arc):
        own_costs[place] = costs[np.uintp(variable)]
    queues = _Queues(by_arc.copy(), own_costs, starts, starts[:-1].copy(), starts[:-1].copy())
    variables, filling, surplus = queues.variables, queues.filling, np.zeros(n)
    for p in range(n):
        for q in range(n):
            while _next_cost(queues, p * n + q) < prices[q] - prices[p]:
                variable = variables[filling[p * n + q]]
                flows[variable] = amount = limits[variable]
                surplus[p], surplus[q] = surplus[p] - amount, surplus[q] + amount
                filling[p * n + q] += 1

    width = -(-n // LANES) * LANES
    search = _Search(
        np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width)
    )
    # The cheapest way to move flow from p to q: along a variable, or back against one.
    price_of, place_of = np.full((n, width), np.inf), np.empty((n, n), np.intp)
    for p in range(n):
        search.nodes[p], search.prices[p] = p, prices[p]
        for q in range(n):
            price_of[p, q], place_of[p, q] = _offer(queues, flows, p * n + q, q * n + p)

    while True:
        sink = _nearest_sink(search, surplus, tiny, price_of)
        if sink < 0:
            break
        amount, q = -surplus[sink], sink
        while search.before[q] >= 0:
            p = int(search.before[q])
            variable = variables[max(place_of[p, q], ~place_of[p, q])]
            room = limits[variable] - flows[variable] if place_of[p, q] >= 0 else flows[variable]
            amount, q = min(amount, room), p
        amount = min(amount, surplus[q])
        surplus[q], surplus[sink], q = surplus[q] - amount, surplus[sink] + amount, sink
        while search.before[q] >= 0:
            p = int(search.before[q])
            place, along, against = place_of[p, q], p * n + q, q * n + p
            variable = variables[max(place, ~place)]
            if place < 0:
                flows[variable], filling[against] = flows[variable] - amount, ~place
            elif amount < limits[variable] - flows[variable]:
                flows[variable] += amount
            else:
                flows[variable], filling[along] = limits[variable], place + 1
            price_of[p, q], place_of[p, q] = _offer(queues, flows, along, against)
            price_of[q, p], place_of[q, p] = _offer(queues, flows, against, along)
            q = p
    for p in range(n):
        prices[p] = search.prices[p]
    return flows


@inlined
def _next_cost(queues: _Queues, arc: int) -> float:
    """Of the arc's cheapest variable that is not full, which is brought to its place if need be."""
    variables, costs, starts, filling, unsorted = queues
    at, stop = filling[arc], starts[arc + 1]
    if at == stop:
        return np.inf
    if at == unsorted[arc]:
        rest = costs[at:stop]
        found = at + first_at_most(rest, least_of(rest, 0, len(rest)))
        costs[at], costs[found] = costs[found], costs[at]
        variables[at], variables[found] = variables[found], variables[at]
        unsorted[arc] += 1
    return costs[at]


@inlined
def _offer(queues: _Queues, flows: Floats, along: int, against: int) -> tuple[float, int]:
    """A price and a place, which is given as ~place for a move back against a variable."""
    price, last = _next_cost(queues, along), queues.filling[against]
    if last == queues.starts[against + 1] or flows[queues.variables[last]] <= 0:
        last -= 1
    if last >= queues.starts[against] and -queues.costs[last] < price:
        return -queues.costs[last], ~last
    return price, queues.filling[along]


@inlined
def _nearest_sink(search: _Search, surplus: Floats, tiny: float, price_of: Floats) -> int:
    """Dijkstra from the node with the most surplus to the nearest that lacks flow, or -1 if none
    has any to speak of. Raises the prices so that the path found costs nothing."""
    nodes, prices, distance, before, closed = search
    p, vectors = 0, len(prices) // LANES
    for q in range(len(surplus)):
        p = q if surplus[q] > surplus[p] else p
    if surplus[p] <= tiny:
        return -1
    zero, far = broadcast(0.0), broadcast(np.inf)
    for vector in range(vectors):
        store(distance, vector, far)
        store(closed, vector, zero)
        store(before, vector, broadcast(-1.0))
    distance[p] = reached = 0.0
    while surplus[p] >= -tiny / (2 * len(surplus)):
        closed[p], nearest, which = np.inf, far, far
        for vector in range(vectors):
            step = load(price_of, p * vectors + vector) + broadcast(prices[p])
            through = broadcast(reached) + maximum(step - load(prices, vector), zero)
            known, node = load(distance, vector), broadcast(nodes[p])
            store(before, vector, where_at_least(through, known, load(before, vector), node))
            store(distance, vector, minimum(through, known))
            known = minimum(through, known) + load(closed, vector)
            which = where_at_least(known, nearest, which, load(nodes, vector))
            nearest = minimum(known, nearest)
        reached = least(nearest)
        if reached == np.inf:
            raise ArithmeticError("Rank-SVM's linear program lost its digits. Scale the features.")
        p = int(least(where_at_least(broadcast(reached), nearest, which, far)))
    for vector in range(vectors):
        rise = minimum(load(distance, vector), broadcast(reached))
        store(prices, vector, load(prices, vector) + rise)
    return p
