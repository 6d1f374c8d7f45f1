"""Bags of instances for the variants of INSDIF whose bags do not cancel."""

from dataclasses import dataclass, replace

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

    instances: Floats  # bags x places x features
    present: Bools  # bags x places: whether the place holds an instance
    average: bool

    def __len__(self) -> int:
        return len(self.instances)

    def __getitem__(self, which: slice | Indices) -> "ExplicitBags":
        return replace(self, instances=self.instances[which], present=self.present[which])

    def distances(self, other: "ExplicitBags") -> Floats:
        result = np.empty((len(self), len(other)))
        width = self.instances.shape[2]
        # Place by place, so that the minima below run over whole rows.
        theirs = Points(other.instances.swapaxes(0, 1).reshape(-1, width))
        for block in row_blocks(len(self), len(theirs) * self.present.shape[1], cells=1 << 21):
            squared = Points(self.instances[block].reshape(-1, width)).squared_distances(theirs)
            result[block] = _bag_distances(
                squared, self.present[block], other.present.T, self.average
            )
        return result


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
    return ExplicitBags(instances, present, average)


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


def _bag_distances(squared: Floats, mine: Bools, theirs: Bools, average: bool) -> Floats:
    """Reduce the squared distances between all instances to distances between their bags.

    `mine` is bags x places, and `theirs` is places x bags.
    """
    pairs = squared.reshape(*mine.shape, *theirs.shape)
    pairs[~mine] = np.inf
    pairs[:, :, ~theirs] = np.inf
    # Each instance's distance to the nearest in the other bag, and 0 where there is no instance.
    forward = np.sqrt(np.where(mine[:, :, None], pairs.min(axis=2), 0))
    backward = np.sqrt(np.where(theirs, pairs.min(axis=1), 0))
    if not average:
        return np.maximum(forward.max(axis=1), backward.max(axis=1))
    there = forward.sum(axis=1) / mine.sum(axis=1, keepdims=True)
    return (there + backward.sum(axis=1) / theirs.sum(axis=0)) / 2
