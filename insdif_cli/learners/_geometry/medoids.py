"""k-medoids as INSDIF's authors run it, without an N x N matrix."""

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices, row_blocks
from insdif_cli.learners._core import threads
from insdif_cli.learners._geometry.distances import TIE, Space, nearest

_MAX_ITERATIONS = 100
_BATCH = 96  # rows. Small groups share one table of distances.


def medoid_count(n_examples: int, ratio: float, n_medoids: int | None) -> int:
    # The nudge keeps 0.29 * 100 from rounding down to 28.
    return n_medoids or max(1, int(ratio * n_examples + 1e-9))


def k_medoids(examples: Space, count: int, rng: np.random.RandomState) -> Indices:
    """Return the medoids' indices. An iteration recomputes only what the last one changed."""
    groups = random_partition(len(examples), count, rng)
    medoids = np.full(count, -1)
    reach = np.empty(len(examples))  # each example's distance to its medoid
    changed = np.arange(count)
    for _ in range(_MAX_ITERATIONS):
        central = _most_central(examples, groups, changed, count)
        moved = changed[central != medoids[changed]]
        if not moved.size:
            break
        medoids[changed] = central
        before = groups.copy()
        _reassign(examples, medoids, moved, groups, reach)
        groups[medoids] = np.arange(count)
        reach[medoids] = 0
        switched = before != groups
        changed = np.flatnonzero(_marks(count, before[switched], groups[switched]))
        if not changed.size:
            break
    return medoids


def random_partition(size: int, count: int, rng: np.random.RandomState) -> Indices:
    """`count` distinct examples found the groups, and each of the others joins one at random."""
    groups = rng.randint(count, size=size).astype(np.intp)
    groups[rng.permutation(size)[:count]] = np.arange(count)
    return groups


def _most_central(examples: Space, groups: Indices, which: Indices, count: int) -> Indices:
    """Return, for each group of `which`, the first member with the least sum of distances."""
    members = np.flatnonzero(_marks(count, which)[groups])
    # NumPy sorts small integers by radix.
    members = members[groups[members].astype(np.min_scalar_type(count)).argsort(stable=True)]
    owner = groups[members]
    starts = np.searchsorted(owner, which)
    sums = sums_within_groups(examples, members, starts)
    least = np.minimum.reduceat(sums, starts)[np.searchsorted(which, owner)]
    best = np.flatnonzero(sums <= least * (1 + TIE))
    return members[best[np.searchsorted(best, starts)]]


def sums_within_groups(examples: Space, members: Indices, starts: Indices) -> Floats:
    """Return each member's sum of distances to the rest of its group.

    `members` lists one group after another, and each begins at one of `starts`.
    """
    groups = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(members)))

    def of_batch(batch: Indices) -> Floats:
        points = examples[members[batch]]
        owners = groups[batch]
        sums = np.zeros(len(batch))
        # Distances are symmetric, so a block meets only itself and the later members.
        for block in row_blocks(len(batch), len(batch), cells=min(256 * len(batch), 1 << 22)):
            distances = points[block].distances(points[block.start :])
            distances *= owners[block, None] == owners[block.start :]
            sums[block] += distances.sum(axis=1)
            sums[block.stop :] += distances[:, block.stop - block.start :].sum(axis=0)
        return sums

    firsts = starts[np.unique(starts // _BATCH, return_index=True)[1]]
    batches = np.split(np.arange(len(members)), firsts[1:])
    return np.concatenate(list(threads.mapped(of_batch, batches)))


def _reassign(
    examples: Space, medoids: Indices, moved: Indices, groups: Indices, reach: Floats
) -> None:
    """Move each example to its nearest medoid, updating the last two in place."""
    choice, distance = nearest(examples, examples[medoids[moved]])
    if len(moved) == len(medoids):
        groups[:] = choice
        reach[:] = distance
        return
    # Unless an example's own medoid moved, only one that did can be nearer.
    orphans = np.flatnonzero(_marks(len(medoids), moved)[groups])
    rival = moved[choice]
    wins = np.where(rival < groups, distance <= reach * (1 + TIE), distance * (1 + TIE) < reach)
    groups[wins] = rival[wins]
    reach[wins] = distance[wins]
    groups[orphans], reach[orphans] = nearest(examples[orphans], examples[medoids])


def _marks(count: int, *chosen: Indices) -> Bools:
    marks = np.zeros(count, bool)
    marks[np.concatenate(chosen)] = True
    return marks
