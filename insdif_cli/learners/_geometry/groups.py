"""Each example's sum of distances to the rest of its group."""

from typing import Any

import numpy as np

from insdif_cli.arrays import Floats, Indices, row_blocks
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.compiled import compiled, inlined
from insdif_cli.learners._core.lanes import (
    LANES,
    broadcast,
    load,
    maximum,
    multiply_add,
    sqrt,
    store,
    total,
)
from insdif_cli.learners._geometry.distances import Points, Space

_CACHE_CELLS = 1 << 18  # a dense group that fits is quicker without BLAS


def sums_within_groups(examples: Space, members: Indices, starts: Indices) -> Floats:
    """`members` lists one group after another, and each begins at one of `starts`."""
    sizes, sums = np.diff(starts, append=len(members)), np.empty(len(members))
    features: Any = examples.rows if isinstance(examples, Points) else None
    is_small = sizes <= (
        _CACHE_CELLS / features.shape[1] if isinstance(features, np.ndarray) else 0
    )

    def of_batch(batch: Indices) -> None:
        own = sizes[batch]
        places = np.arange(own.sum()) + np.repeat(starts[batch] + own - own.cumsum(), own)
        sums[places] = (
            _of_dense_groups(features, members[places], own, own.max())
            if is_small[batch[0]]
            else _by_blocks(examples[members[places]], np.repeat(batch, own))
        )

    # Small groups share a call, of about this many rows.
    for is_chosen, rows in ((is_small, 4096), (~is_small, 64 if features is None else 192)):
        if len(chosen := np.flatnonzero(is_chosen)):
            batch_of = (sizes[chosen].cumsum() - sizes[chosen]) // rows
            threads.for_each(of_batch, np.split(chosen, 1 + np.flatnonzero(np.diff(batch_of))))
    return sums


def _by_blocks(members: Space, owner: Indices) -> Floats:
    sums = np.zeros(len(members))
    # Distances are symmetric, so a block meets only itself and the later members of its groups.
    for block in row_blocks(len(members), len(members), cells=min(256 * len(members), 1 << 22)):
        later = slice(block.start, np.searchsorted(owner, owner[block.stop - 1], "right"))
        distances = members[block].distances(members[later])
        if owner[block.start] != owner[block.stop - 1]:
            distances *= owner[block, None] == owner[later]
        sums[block] += distances.sum(axis=1)
        sums[block.stop : later.stop] += distances[:, block.stop - block.start :].sum(axis=0)
    return sums


@compiled
def _of_dense_groups(features: Floats, members: Indices, sizes: Indices, largest: int) -> Floats:
    """LANES members at a time meet as many earlier ones.

    They are measured from the group's first, so that an offset costs no digits. Equal members get
    the same products, and so a distance of exactly 0.
    """
    width, most = features.shape[1], largest // LANES + 1
    packed, products = np.empty((most, width, LANES)), np.empty((LANES, LANES))
    present, norms, own = np.empty(most * LANES), np.empty(most * LANES), np.empty(most * LANES)
    sums, rows, start = np.empty(len(members)), np.empty(LANES, np.uintp), 0
    for size in sizes:
        origin = features[members[start]]
        for vector in range(-(-size // LANES)):
            first = vector * LANES
            for lane in range(LANES):
                present[first + lane], own[first + lane] = first + lane < size, 0.0
                rows[lane] = members[start + min(first + lane, size - 1)]
            for feature in range(width):  # from all the rows at once, so that their fetches overlap
                for lane in range(LANES):
                    packed[vector, feature, lane] = features[rows[lane], feature] - origin[feature]
            for other in range(vector, -1, -1):
                _products(packed[vector], packed[other], products)
                for lane in range(LANES if other == vector else 0):
                    norms[first + lane] = products[lane, lane]
                theirs = load(own, other)
                for lane in range(min(LANES, size - first)):
                    twice = load(products, lane) + load(products, lane)
                    squares = broadcast(norms[first + lane]) + load(norms, other) - twice
                    distances = sqrt(maximum(squares, broadcast(0.0))) * load(present, other)
                    theirs = theirs + distances
                    if other < vector:
                        own[first + lane] += total(distances)
                store(own, other, theirs)
        for place in range(size):
            sums[start + place] = own[place]
        start += size
    return sums


@inlined
def _products(mine: Floats, theirs: Floats, products: Floats) -> None:
    """Of two blocks of features x LANES members, with a register for each of mine."""
    a = b = c = d = e = f = g = h = broadcast(0.0)
    for feature in range(len(mine)):
        own, x = mine[feature], load(theirs, feature)
        a, b = multiply_add(broadcast(own[0]), x, a), multiply_add(broadcast(own[1]), x, b)
        c, d = multiply_add(broadcast(own[2]), x, c), multiply_add(broadcast(own[3]), x, d)
        e, f = multiply_add(broadcast(own[4]), x, e), multiply_add(broadcast(own[5]), x, f)
        g, h = multiply_add(broadcast(own[6]), x, g), multiply_add(broadcast(own[7]), x, h)
    for lane, sums in enumerate((a, b, c, d, e, f, g, h)):
        store(products, lane, sums)
