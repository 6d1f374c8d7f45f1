"""k-medoids as INSDIF's authors run it, without an N x N matrix."""

import numpy as np

from insdif_cli.arrays import Floats, Indices
from insdif_cli.learners._geometry.distances import TIE, Space, nearest
from insdif_cli.learners._geometry.groups import sums_within_groups
from insdif_cli.learners._geometry.scans import first_least

_MAX_ITERATIONS = 100


def k_medoids(
    examples: Space, count: int, rng: np.random.RandomState, table: Floats | None = None
) -> Indices:
    """The indices of `count` medoids. An iteration recomputes only what the last one changed.

    A `table`, examples x medoids, spares more of that, and is left with their distances.
    """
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
        _reassign(examples, medoids, moved, groups, reach, table)
        groups[medoids], reach[medoids] = np.arange(count), 0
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
    members = np.flatnonzero(np.isin(groups, which, kind="table"))
    members = members[np.argsort(groups[members], kind="stable")]
    owner = groups[members]
    starts = np.searchsorted(owner, which)
    sums = sums_within_groups(examples, members, starts)
    least = np.minimum.reduceat(sums, starts)[np.searchsorted(which, owner)]
    best = np.flatnonzero(sums <= least * (1 + TIE))
    return members[best[np.searchsorted(best, starts)]]


def _reassign(
    examples: Space,
    medoids: Indices,
    moved: Indices,
    groups: Indices,
    reach: Floats,
    table: Floats | None,
) -> None:
    """Move each example to its nearest medoid, updating the last three in place."""
    have_all_moved = len(moved) == len(medoids)

    def keep(rows: slice, distances: Floats) -> None:
        assert table is not None
        table[rows, slice(None) if have_all_moved else moved] = distances

    choice, distance = nearest(examples, examples[medoids[moved]], None if table is None else keep)
    if have_all_moved:
        groups[:], reach[:] = choice, distance
        return
    # Unless an example's own medoid moved, only one that did can be nearer.
    orphans, rival = np.flatnonzero(np.isin(groups, moved, kind="table")), moved[choice]
    wins = np.where(rival < groups, distance <= reach * (1 + TIE), distance * (1 + TIE) < reach)
    groups[wins], reach[wins] = rival[wins], distance[wins]
    groups[orphans], reach[orphans] = (
        nearest(examples[orphans], examples[medoids])
        if table is None
        else first_least(table[orphans], TIE)
    )
