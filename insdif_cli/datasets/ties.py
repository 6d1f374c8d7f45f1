"""How much some pairs of rows share their tags."""

from itertools import pairwise

import numpy as np

from insdif_cli.arrays import Indices, Labels
from insdif_cli.datasets.copies.sets import sets_of_equal


def tie(labels: Labels, first: Indices, second: Indices) -> float:
    """Return 1 where each pair has the same tags, and 0 where they differ as random pairs do.

    The random pairs are of the same rows. Having no tag counts as a label.
    """
    rows = np.union1d(first, second)
    if not len(first) or len(rows) < 2:
        return 0.0
    is_untagged = labels.getnnz(axis=1) == 0
    n_differing = (labels[first] != labels[second]).nnz
    n_differing += np.count_nonzero(is_untagged[first] != is_untagged[second])
    counts = np.append(labels[rows].getnnz(axis=0), is_untagged[rows].sum()).astype(float)
    at_random = 2 * counts @ (len(rows) - counts) / (len(rows) * (len(rows) - 1))
    return float(1 - n_differing / len(first) / at_random) if at_random else 0.0


def label_sets_of(labels: Labels) -> Indices:
    """Number each row by the first with the same tags."""
    return sets_of_equal(labels.indices[a:b].tobytes() for a, b in pairwise(labels.indptr))
