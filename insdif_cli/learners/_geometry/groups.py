"""Each example's sum of distances to the rest of its group."""

from typing import Any

import numpy as np

from insdif_cli.arrays import Floats, Indices, row_blocks
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.lanes import LANES, broadcast, load, multiply_add, sqrt, store, total
from insdif_cli.learners._geometry.distances import Points, Space

_CACHE_CELLS = 1 << 18  # a dense group that fits is quicker without matrix products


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
            _by_differences(features, members[places], own, own.max())
            if is_small[batch[0]]
            else _by_products(examples[members[places]], np.repeat(batch, own))
        )

    # Small groups share a call, of about this many rows.
    for is_chosen, rows in ((is_small, 4096), (~is_small, 64 if features is None else 192)):
        if len(chosen := np.flatnonzero(is_chosen)):
            batch_of = (sizes[chosen].cumsum() - sizes[chosen]) // rows
            threads.for_each(of_batch, np.split(chosen, 1 + np.flatnonzero(np.diff(batch_of))))
    return sums


def _by_products(members: Space, owner: Indices) -> Floats:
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
def _by_differences(features: Floats, members: Indices, sizes: Indices, largest: int) -> Floats:
    """Four members at a time meet LANES earlier ones."""
    width, most = features.shape[1], largest // LANES + 1
    packed, present = np.empty((most, width, LANES)), np.empty((most, LANES))
    sums, own, start = np.empty(len(members)), np.empty(most * LANES), 0
    rows = np.empty(LANES, np.uintp)
    for size in sizes:
        for vector in range(-(-size // LANES)):
            for lane in range(LANES):
                place = vector * LANES + lane
                present[vector, lane], own[place] = place < size, 0.0
                rows[lane] = members[start + min(place, size - 1)]
            for feature in range(width):  # from all the rows at once, so that their fetches overlap
                for lane in range(LANES):
                    packed[vector, feature, lane] = features[rows[lane], feature]
        for place in range(0, size, 4):
            vector, lane = place // LANES, place % LANES
            mine = packed[vector]
            sum0 = sum1 = sum2 = sum3 = zero = broadcast(0.0)
            for other in range(vector + 1):
                a = b = c = d = zero
                for feature in range(width):
                    theirs, at = load(packed, other * width + feature), np.uintp(lane)
                    gap0 = theirs - broadcast(mine[feature, at])
                    gap1 = theirs - broadcast(mine[feature, at + np.uintp(1)])
                    gap2 = theirs - broadcast(mine[feature, at + np.uintp(2)])
                    gap3 = theirs - broadcast(mine[feature, at + np.uintp(3)])
                    a, b = multiply_add(gap0, gap0, a), multiply_add(gap1, gap1, b)
                    c, d = multiply_add(gap2, gap2, c), multiply_add(gap3, gap3, d)
                counted = load(present, other)
                a, b = sqrt(a) * counted, sqrt(b) * counted * broadcast(present[vector, lane + 1])
                c = sqrt(c) * counted * broadcast(present[vector, lane + 2])
                d = sqrt(d) * counted * broadcast(present[vector, lane + 3])
                sum0, sum1, sum2, sum3 = sum0 + a, sum1 + b, sum2 + c, sum3 + d
                if other < vector:
                    store(own, other, load(own, other) + a + b + c + d)
            own[place], own[place + 1] = total(sum0), total(sum1)
            own[place + 2], own[place + 3] = total(sum2), total(sum3)
        for place in range(size):
            sums[start + place] = own[place]
        start += size
    return sums
