"""k-medoids as INSDIF's authors run it, without an N x N matrix."""

import numpy as np

from insdif_cli.arrays import Floats, Indices, row_blocks
from insdif_cli.learners._geometry.distances import TIE, Space, nearest

_MAX_ITERATIONS = 100
_BATCH = 64  # small groups share one matrix product of about this many rows


def k_medoids(examples: Space, count: int, rng: np.random.RandomState) -> Indices:
    """The indices of `count` medoids. An iteration recomputes only what the last one changed."""
    groups = random_partition(len(examples), count, rng)
    medoids = np.full(count, -1)
    reach = np.empty(len(examples))  # each example's distance to its medoid
    changed = np.arange(count)
    for _ in range(_MAX_ITERATIONS):
        central = _most_central(examples, groups, changed)
        moved = changed[central != medoids[changed]]
        if not moved.size:
            break
        medoids[changed] = central
        before = groups.copy()
        _reassign(examples, medoids, moved, groups, reach)
        switched = before != groups
        changed = np.union1d(before[switched], groups[switched])
        if not changed.size:
            break
    return medoids


def random_partition(size: int, count: int, rng: np.random.RandomState) -> Indices:
    """`count` distinct examples found the groups, and each of the others joins one at random."""
    groups = rng.randint(count, size=size).astype(np.intp)
    groups[rng.permutation(size)[:count]] = np.arange(count)
    return groups


def _most_central(examples: Space, groups: Indices, which: Indices) -> Indices:
    """In each group of `which`, the first member with the least sum of distances to the rest."""
    members = np.flatnonzero(np.isin(groups, which))
    members = members[np.argsort(groups[members], kind="stable")]
    owner = groups[members]
    starts = np.searchsorted(owner, which)
    batch_starts = starts[np.unique(starts // _BATCH, return_index=True)[1]]
    sums = np.concatenate(
        [
            _sums_within_groups(examples[batch], groups[batch])
            for batch in np.split(members, batch_starts[1:])
        ]
    )
    least = np.minimum.reduceat(sums, starts)[np.searchsorted(which, owner)]
    best = np.flatnonzero(sums <= least * (1 + TIE))
    return members[best[np.searchsorted(best, starts)]]


def _sums_within_groups(members: Space, owner: Indices) -> Floats:
    sums = np.zeros(len(members))
    # Distances are symmetric, so a block meets only itself and the later members.
    for block in row_blocks(len(members), len(members), cells=min(128 * len(members), 1 << 22)):
        later = slice(block.start, None)
        distances = members[block].distances(members[later])
        if owner[block.start] != owner[-1]:
            distances *= owner[block, None] == owner[later]
        sums[block] += distances.sum(axis=1)
        sums[block.stop :] += distances[:, block.stop - block.start :].sum(axis=0)
    return sums


def _reassign(
    examples: Space, medoids: Indices, moved: Indices, groups: Indices, reach: Floats
) -> None:
    """Move each example to its nearest medoid, updating `groups` and `reach` in place."""
    lost_medoid = np.isin(groups, moved)
    orphans, others = np.flatnonzero(lost_medoid), np.flatnonzero(~lost_medoid)
    groups[orphans], reach[orphans] = nearest(examples, orphans, examples[medoids])

    # For the others, only a medoid that moved can be nearer than their own.
    choice, distance = nearest(examples, others, examples[medoids[moved]])
    rival = moved[choice]
    wins = np.where(
        rival < groups[others],
        distance <= reach[others] * (1 + TIE),
        distance * (1 + TIE) < reach[others],
    )
    groups[others[wins]], reach[others[wins]] = rival[wins], distance[wins]
    groups[medoids], reach[medoids] = np.arange(len(medoids)), 0
