"""Dealing whole groups of rows into parts of given sizes, at random."""

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, Labels
from insdif_cli.datasets.copies.sets import label_counts_of

_TOLERANCE = 0.1  # of a part's size. Insisting on the best deal would give the same one every time.
_MOST_DRAWS = 20


def deal(
    groups: Indices, shares: Floats, labels: Labels | None, rng: np.random.RandomState
) -> Indices:
    """Return each row's part. With `labels`, each label is spread in the same shares.

    The groups are numbered from 0, and there are at least as many as parts.
    """
    sizes = np.bincount(groups)
    targets = shares * len(groups)
    if labels is None:
        counts = sparse.csr_matrix((len(sizes), 1))
    else:
        counts = label_counts_of(groups, labels)

    draws = []
    for _ in range(_MOST_DRAWS):
        parts = _with_none_empty(_draw(sizes, counts, shares, rng), sizes, len(shares))
        error = np.abs(np.bincount(parts, sizes) / targets - 1).max()
        draws.append((error, parts))
        # No deal can do better than a group that is larger than every part allows.
        if error <= _TOLERANCE + max(0, sizes.max() / targets.max() - 1):
            break
    least_error = min(error for error, _ in draws)
    return next(parts for error, parts in draws if error <= least_error + _TOLERANCE / 2)[groups]


def _draw(
    sizes: Indices, counts: sparse.csr_matrix, shares: Floats, rng: np.random.RandomState
) -> Indices:
    """Each group goes to the part that most lacks its rarest label, and then rows.

    That is iterative stratification (Sechidis et al. 2011), with a group in place of a row.
    """
    totals = np.ravel(counts.sum(axis=0))
    rarest = _rarest_labels(counts, totals)
    # Large groups tend to go first, so that the small ones can even the parts out.
    noisy_sizes = sizes * rng.random_sample(len(sizes))
    order = np.lexsort((-noisy_sizes, np.append(totals, np.inf)[rarest]))

    targets = shares * sizes.sum()
    room = targets.copy()
    label_room = np.outer(totals, shares)
    tie_breaks = 1e-9 * rng.random_sample(len(shares))
    parts = np.empty(len(sizes), np.intp)
    for group in order.tolist():
        need = room / targets + tie_breaks
        if rarest[group] >= 0:
            need = label_room[rarest[group]] / shares + 1e-3 * need
        has_room = room >= sizes[group] / 2
        part = np.where(has_room, need, -np.inf).argmax() if has_room.any() else room.argmax()
        parts[group] = part
        room[part] -= sizes[group]
        if rarest[group] >= 0:
            entries = slice(counts.indptr[group], counts.indptr[group + 1])
            label_room[counts.indices[entries], part] -= counts.data[entries]
    return parts


def _rarest_labels(counts: sparse.csr_matrix, totals: Floats) -> Indices:
    """Return each group's, or -1 for a group with no label."""
    rarest = np.full(counts.shape[0], -1)
    for group in np.flatnonzero(np.diff(counts.indptr)):
        labels = counts.indices[counts.indptr[group] : counts.indptr[group + 1]]
        rarest[group] = labels[totals[labels].argmin()]
    return rarest


def _with_none_empty(parts: Indices, sizes: Indices, n_parts: int) -> Indices:
    """An empty part takes the smallest group that another can spare."""
    for empty in np.setdiff1d(np.arange(n_parts), parts):
        spare = np.flatnonzero(np.bincount(parts)[parts] > 1)
        parts[spare[sizes[spare].argmin()]] = empty
    return parts
