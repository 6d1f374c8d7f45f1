"""A least-cost circulation by successive shortest paths.

An arc's variables fill in rising order of cost. Few of them ever do, so each arc is sorted only as
far as it is used.
"""

from typing import NamedTuple

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.learners._core.compiled import compiled, inlined


class _Queues(NamedTuple):
    """Arc p -> q is number p n + q, and has the places from its start to the next arc's."""

    variables: Indices  # at each place, as are the costs
    costs: Floats
    starts: Indices
    filling: Indices  # each arc's first place that is not full
    unsorted: Indices  # and the first beyond those in order


@compiled
def cheapest_flows(
    costs: Floats, limits: Floats, by_arc: Indices, starts: Indices, prices: Floats, tiny: float
) -> Floats:
    """Fill what is cheap at these prices, then cancel the imbalances along shortest paths, down to
    `tiny`. Updates `prices`.

    `by_arc` lists the variables that may flow, and each arc's begin at one of `starts`.
    """
    n = len(prices)
    flows = np.zeros(len(costs))
    own_costs = np.empty(len(by_arc))
    for place, variable in enumerate(by_arc):
        own_costs[place] = costs[np.uintp(variable)]
    queues = _Queues(by_arc.copy(), own_costs, starts, starts[:-1].copy(), starts[:-1].copy())
    variables = queues.variables
    filling = queues.filling
    surplus = np.zeros(n)
    for p in range(n):
        for q in range(n):
            while _next_cost(queues, p * n + q) < prices[q] - prices[p]:
                variable = variables[filling[p * n + q]]
                flows[variable] = amount = limits[variable]
                surplus[p], surplus[q] = surplus[p] - amount, surplus[q] + amount
                filling[p * n + q] += 1

    distance = np.empty(n)
    before = np.empty(n, np.intp)
    is_closed = np.empty(n, np.bool_)
    # The cheapest way to move flow from p to q: along a variable, or back against one.
    price_of = np.empty((n, n))
    place_of = np.empty((n, n), np.intp)
    for p in range(n):
        for q in range(n):
            price_of[p, q], place_of[p, q] = _offer(queues, flows, p * n + q, q * n + p)

    while True:
        sink = _nearest_sink(surplus, tiny, price_of, prices, distance, before, is_closed)
        if sink < 0:
            break
        amount = -surplus[sink]
        q = sink
        while before[q] >= 0:
            p = before[q]
            variable = variables[max(place_of[p, q], ~place_of[p, q])]
            room = limits[variable] - flows[variable] if place_of[p, q] >= 0 else flows[variable]
            amount = min(amount, room)
            q = p
        amount = min(amount, surplus[q])
        surplus[q], surplus[sink], q = surplus[q] - amount, surplus[sink] + amount, sink
        while before[q] >= 0:
            p = before[q]
            place = place_of[p, q]
            along = p * n + q
            against = q * n + p
            variable = variables[max(place, ~place)]
            if place < 0:
                flows[variable] = flows[variable] - amount
                filling[against] = ~place
            elif amount < limits[variable] - flows[variable]:
                flows[variable] += amount
            else:
                flows[variable] = limits[variable]
                filling[along] = place + 1
            price_of[p, q], place_of[p, q] = _offer(queues, flows, along, against)
            price_of[q, p], place_of[q, p] = _offer(queues, flows, against, along)
            q = p
    return flows


@inlined
def _next_cost(queues: _Queues, arc: int) -> float:
    """Return the cost of the arc's cheapest variable that is not full, and put it in place."""
    variables, costs, starts, filling, unsorted = queues
    at = filling[arc]
    stop = starts[arc + 1]
    if at == stop:
        return np.inf
    if at == unsorted[arc]:
        found = at
        least = costs[at]
        for place in range(at + 1, stop):
            if costs[place] < least:
                found = place
                least = costs[place]
        costs[at], costs[found] = costs[found], costs[at]
        variables[at], variables[found] = variables[found], variables[at]
        unsorted[arc] += 1
    return costs[at]


@inlined
def _offer(queues: _Queues, flows: Floats, along: int, against: int) -> tuple[float, int]:
    """Return a price and a place, which is given as ~place for a move back against a variable."""
    price = _next_cost(queues, along)
    last = queues.filling[against]
    if last == queues.starts[against + 1] or flows[queues.variables[last]] <= 0:
        last -= 1
    if last >= queues.starts[against] and -queues.costs[last] < price:
        return -queues.costs[last], ~last
    return price, queues.filling[along]


@inlined
def _nearest_sink(
    surplus: Floats,
    tiny: float,
    price_of: Floats,
    prices: Floats,
    distance: Floats,
    before: Indices,
    is_closed: Bools,
) -> int:
    """Run Dijkstra from the node with the most surplus to the nearest that lacks flow.

    Return that node, or -1 if none has a surplus to speak of. The prices are raised so that the
    path found costs nothing. The last three arrays are overwritten with the search.
    """
    p = 0
    n = len(surplus)
    for q in range(n):
        distance[q] = np.inf
        before[q] = -1
        is_closed[q] = False
        p = q if surplus[q] > surplus[p] else p
    if surplus[p] <= tiny:
        return -1
    distance[p] = 0.0
    while surplus[p] >= -tiny / (2 * n):
        is_closed[p] = True
        reached = distance[p]
        price = prices[p]
        for q in range(n):
            through = reached + max(price_of[p, q] + price - prices[q], 0.0)
            if through < distance[q]:
                distance[q] = through
                before[q] = p
        least = np.inf
        for q in range(n):
            if distance[q] < least and not is_closed[q]:
                least = distance[q]
                p = q
        if least == np.inf:
            raise ArithmeticError("Rank-SVM's linear program lost its digits. Scale the features.")
    for q in range(n):
        prices[q] += min(distance[q], distance[p])
    return p
