"""A binary support vector machine on a Gram matrix, by libsvm's steps (Fan, Chen & Lin 2005).

As there, the matrix is in single precision and the last candidate wins a tie, so the two take the
same path. Each pass here is over vectors, and nothing is copied for a label.
"""

import numpy as np

from insdif_cli.arrays import Bools, Floats
from insdif_cli.learners._core.compiled import compiled, inlined
from insdif_cli.learners._core.lanes import (
    LANES,
    Lanes,
    as_double,
    broadcast,
    least,
    load,
    maximum,
    minimum,
    store,
    where_at_least,
)

_LEAST_CURVATURE = 1e-12


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


def solve(
    gram: Floats, diagonal: Floats, is_on: Bools, C: float, tol: float, most_steps: int
) -> tuple[Floats, float] | None:
    """Return each example's signed weight and the bias, or None if the steps do not suffice.

    The rows of `gram` are `padded` with zeros.
    """
    count = len(is_on)
    extra = (0, gram.shape[1] - len(is_on))
    # libsvm takes the first class, the examples without the label, as its positives.
    signs = np.pad(np.where(is_on, -1.0, 1.0), extra)
    low = np.minimum(C * signs, 0)
    high = np.maximum(C * signs, 0)
    weights = np.zeros(len(signs))
    pulls = signs.copy()  # an example's sign less its score
    # 0 where a weight may rise, or may fall. Else an infinity, which takes it out of that search.
    rising = np.where(high > 0, 0, -np.inf)
    falling = np.where(low < 0, 0, np.inf)
    diagonal = np.pad(diagonal, extra)
    if not _climb(gram, diagonal, low, high, tol, most_steps, weights, pulls, rising, falling):
        return None
    is_free = (weights > low) & (weights < high)
    ends = (pulls + rising).max(), (pulls + falling).min()
    return -weights[:count], -float(np.mean(pulls[is_free] if is_free.any() else ends))


@compiled
def _climb(
    gram: Floats,
    diagonal: Floats,
    low: Floats,
    high: Floats,
    tol: float,
    most_steps: int,
    weights: Floats,
    pulls: Floats,
    rising: Floats,
    falling: Floats,
) -> bool:
    """Move weight from example j to example i, until no pair's pulls differ by `tol`.

    Return whether that was reached.
    """
    vectors = len(pulls) // LANES
    spare = np.empty((2, LANES))
    numbers = np.empty(LANES)
    for lane in range(LANES):
        numbers[lane] = lane
    zero = broadcast(0.0)
    onward = broadcast(float(LANES))
    lowest = broadcast(-np.inf)
    i = 0
    j = 0
    step = 0.0
    for _ in range(most_steps):
        best = lowest
        chosen = zero
        at = load(numbers, 0)
        floor = broadcast(np.inf)
        for v in range(vectors):
            row_i = load(gram, i * vectors + v)
            row_j = load(gram, j * vectors + v)
            pull = load(pulls, v) - broadcast(step) * (as_double(row_i) - as_double(row_j))
            store(pulls, v, pull)
            value = pull + load(rising, v)
            floor = minimum(floor, pull + load(falling, v))
            chosen = where_at_least(value, best, at, chosen)
            best = maximum(value, best)
            at = at + onward
        i, top = _last_greatest(best, chosen, spare)
        if not top - least(floor) >= tol:
            return True

        best = lowest
        chosen = zero
        at = load(numbers, 0)
        for v in range(vectors):
            gap = maximum(broadcast(top) - load(pulls, v) - load(falling, v), zero)
            product = as_double(load(gram, i * vectors + v))
            curvature = broadcast(diagonal[i]) + load(diagonal, v) - (product + product)
            value = gap * gap / maximum(curvature, broadcast(_LEAST_CURVATURE))
            chosen = where_at_least(value, best, at, chosen)
            best = maximum(value, best)
            at = at + onward
        j = _last_greatest(best, chosen, spare)[0]

        bend = max(diagonal[i] + diagonal[j] - 2.0 * gram[i, j], _LEAST_CURVATURE)
        room_i = high[i] - weights[i]
        room_j = weights[j] - low[j]
        step = min((top - pulls[j]) / bend, room_i, room_j)
        weights[i] = high[i] if step == room_i else weights[i] + step
        weights[j] = low[j] if step == room_j else weights[j] - step
        for k in (i, j):
            rising[k] = 0.0 if weights[k] < high[k] else -np.inf
            falling[k] = 0.0 if weights[k] > low[k] else np.inf
    return False


@inlined
def _last_greatest(values: Lanes, places: Lanes, spare: Floats) -> tuple[int, float]:
    store(spare, 0, values)
    store(spare, 1, places)
    best = -np.inf
    place = 0.0
    for lane in range(LANES):
        if spare[0, lane] > best or (spare[0, lane] == best and spare[1, lane] > place):
            best = spare[0, lane]
            place = spare[1, lane]
    return int(place), best
