"""Bags of instances that do not cancel: those of INSDIF's variants, and real ones."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Floats, Indices, dense, row_blocks
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.memory import require_memory
from insdif_cli.learners._geometry.distances import Points
from insdif_cli.learners._geometry.neighbours import neighbours


def label_prototypes(points: Points, labels: Bools) -> Floats:
    """Return the mean example of each label that has any, labels x features."""
    members = _with_examples(labels)
    return dense(sparse.csr_matrix(members.T / members.sum(axis=0)[:, None]) @ points.rows)


@dataclass(frozen=True)
class PrototypeBags:
    """Bags {x - v: each prototype v} under the average distance, never built.

    With s = x - z, |(x - v_a) - (z - v_b)|^2 = |s|^2 - 2 s.v_a + 2 s.v_b + |v_a - v_b|^2.
    """

    points: Points
    projections: Floats  # x.v, examples x prototypes
    gaps: Floats  # |v_a - v_b|^2

    @classmethod
    def of(cls, points: Points, prototypes: Floats) -> "PrototypeBags":
        centres = Points(prototypes - prototypes.mean(axis=0))
        return cls(points, points.rows @ centres.rows.T, centres.squared_distances(centres))

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, which: slice | Indices) -> "PrototypeBags":
        return replace(self, points=self.points[which], projections=self.projections[which])

    def distances(self, other: "PrototypeBags") -> Floats:
        squared = self.points.squared_distances(other.points)
        return _average_of_shifted(squared, self.projections, other.projections, self.gaps)


@dataclass(frozen=True)
class ExplicitBags:
    """Bags held instance by instance, under the Hausdorff or the average distance."""

    instances: Floats  # of one bag after another
    sizes: Indices
    average: bool

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, which: slice | Indices) -> "ExplicitBags":
        sizes = self.sizes[which]
        shifts = self._starts[which] - (sizes.cumsum() - sizes)
        rows = np.repeat(shifts, sizes) + np.arange(sizes.sum())
        return replace(self, instances=self.instances[rows], sizes=sizes)

    def as_arrays(self) -> list[Floats]:
        return np.split(self.instances, self._starts[1:])

    def distances(self, other: "ExplicitBags") -> Floats:
        result = np.empty((len(self), len(other)))
        for columns, their_size, theirs in other._by_size:
            for size in np.unique(self.sizes):
                rows = np.flatnonzero(self.sizes == size)
                for block in row_blocks(len(rows), size * len(theirs), cells=1 << 19):
                    squared = Points(self[rows[block]].instances).squared_distances(theirs)
                    pairs = squared.reshape(-1, size, their_size, len(columns))
                    result[np.ix_(rows[block], columns)] = _bag_distances(pairs, self.average)
        return result

    @cached_property
    def _starts(self) -> Indices:
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def _by_size(self) -> list[tuple[Indices, int, Points]]:
        """The bags of each size, with their instances, so that none is padded to the largest.

        Those are ordered place by place, so that a minimum over places runs over whole rows.
        """
        groups = []
        for size in np.unique(self.sizes):
            bags = np.flatnonzero(self.sizes == size)
            rows = self._starts[bags] + np.arange(size)[:, None]
            groups.append((bags, size, Points(self.instances[rows.ravel()])))
        return groups


def neighbour_bags(
    points: Points, training: Points, labels: Bools, count: int, average: bool
) -> ExplicitBags:
    """Make bags with, for each label, x minus the mean of its nearest training examples with that
    label.

    Where `points` is `training`, an example is not its own neighbour.
    """
    members = _with_examples(labels)
    shape = (len(points), members.shape[1], points.rows.shape[1])
    require_memory(
        2 * 8 * np.prod(shape, dtype=float),
        "Holding {:,} neighbour bags of {:,} x {:,} values".format(*shape),
        "Use `bags: prototypes`, or fewer features.",
    )
    instances = np.empty(shape)
    present = np.empty(shape[:2], bool)
    for place, has_label in enumerate(members.T):
        pool = training[np.flatnonzero(has_label)]
        self_indices = (
            np.where(has_label, has_label.cumsum() - 1, -1) if points is training else None
        )
        chosen = neighbours(points, pool, count, self_indices)
        found = np.diff(chosen.indptr)
        means = dense(chosen @ pool.rows) / np.maximum(found, 1)[:, None]
        instances[:, place] = dense(points.rows) - means
        present[:, place] = found > 0
    # The only example with any label has no neighbour at all. Its bag is the origin.
    alone = ~present.any(axis=1)
    instances[alone] = 0
    present[alone] = True
    return ExplicitBags(instances[present], present.sum(axis=1), average)


def _with_examples(labels: Bools) -> Bools:
    """Return the labels that have an example. If none has, one label that every example has."""
    return labels[:, labels.any(axis=0)] if labels.any() else np.ones((len(labels), 1), bool)


@compiled
def _average_of_shifted(squared: Floats, mine: Floats, theirs: Floats, gaps: Floats) -> Floats:
    result = np.zeros_like(squared)
    size = len(gaps)
    count = len(theirs)
    shifts = np.empty((size, count))
    forward = np.empty(count)
    backward = np.empty(count)
    for i in range(len(mine)):
        for a in range(size):
            for j in range(count):
                shifts[a, j] = 2 * (mine[i, a] - theirs[j, a])
        for a in range(size):
            forward[:] = np.inf
            backward[:] = np.inf
            for b in range(size):
                gap = gaps[a, b]
                for j in range(count):
                    shift = shifts[b, j] - shifts[a, j]
                    forward[j] = min(forward[j], gap + shift)
                    backward[j] = min(backward[j], gap - shift)
            for j in range(count):
                there = np.sqrt(max(squared[i, j] + forward[j], 0.0))
                back = np.sqrt(max(squared[i, j] + backward[j], 0.0))
                result[i, j] += (there + back) / (2 * size)
    return result


def _bag_distances(pairs: Floats, average: bool) -> Floats:
    """Reduce the squared distances between all instances to distances between their bags.

    `pairs` is my bags x my places x their places x their bags.
    """
    # Each instance's distance to the nearest in the other bag.
    forward = np.sqrt(pairs.min(axis=2))
    backward = np.sqrt(pairs.min(axis=1))
    if average:
        return (forward.mean(axis=1) + backward.mean(axis=1)) / 2
    return np.maximum(forward.max(axis=1), backward.max(axis=1))
