"""Rows of a table that lie so near each other that one gives the other away."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, Labels, dense, row_blocks
from insdif_cli.datasets.columns import AMOUNT, Inputs
from insdif_cli.datasets.copies.sets import linked, sizes_of
from insdif_cli.datasets.copies.tables import LARGEST_SHARE
from insdif_cli.datasets.ties import label_sets_of, tie

_NEIGHBOURS = 21
_GAP = 5  # times as far as the neighbour before
_LEAST_SHARE = 0.1  # of the rows, that must have such copies
_TIMES_COMMONER = 3
_PROBED = 1000  # rows, so that a table without any pays little
_LEAST_ROWS = 30
_WINDOWS_TIE = 0.5
_STRETCHES = 30
_ROUNDING = 1e-10  # of a squared distance


def with_jittered(inputs: Inputs, equal: Indices, copies: Indices) -> Indices:
    """Join to these copies the rows that repeat another with a little noise."""
    distinct = np.flatnonzero(equal == np.arange(len(equal)))
    if sparse.issparse(inputs.values) or len(distinct) < _LEAST_ROWS:
        return copies
    points = _standardised(inputs[distinct])
    rng = np.random.default_rng(0)
    probed = rng.permutation(len(points))[:_PROBED]
    n_found = len(np.unique(_near_pairs(points, probed)[0]))
    if n_found < _LEAST_SHARE * len(probed):
        return copies
    shuffled = _standardised(_with_columns_shuffled(inputs[distinct], rng))
    if n_found < _TIMES_COMMONER * len(np.unique(_near_pairs(shuffled, probed)[0])):
        return copies
    near = linked(copies, *distinct[_near_pairs(points, np.arange(len(points)))])
    return np.where(sizes_of(near) > max(_NEIGHBOURS, LARGEST_SHARE * len(near)), copies, near)


def stretches_of_windows(inputs: Inputs, labels: Labels) -> Indices | None:
    """Return each row's stretch of the file, if its rows are sliding windows over a signal."""
    count = labels.shape[0]
    if inputs.texts is not None or sparse.issparse(inputs.values) or count < 2 * _STRETCHES:
        return None
    rows = np.arange(count)
    if tie(labels, rows[:-1], rows[1:]) < _WINDOWS_TIE or is_sorted_by_tag(labels):
        return None
    points = _standardised(inputs)
    others = np.random.default_rng(0).permutation(count)
    near, far = (
        np.median(np.square(points - points[each]).sum(axis=1)) for each in (rows - 1, others)
    )
    return rows * _STRETCHES // count if near < far / 2 else None


def is_sorted_by_tag(labels: Labels) -> bool:
    """Whether most rows have a set of tags that stands in one run."""
    sets = label_sets_of(labels)
    is_start = np.append(True, sets[1:] != sets[:-1])
    n_runs = np.bincount(sets, is_start)[sets]
    is_repeated = sizes_of(sets) > 1
    return bool(is_repeated.any() and np.mean(n_runs[is_repeated] == 1) > 0.5)


def _standardised(inputs: Inputs) -> Floats:
    """Lists and names are left out, and a missing value is its column's mean."""
    columns = inputs.columns
    plain = [pair for pair in enumerate(columns or ()) if pair[1].kind in (None, AMOUNT)]
    values = dense(inputs.encoded_as(plain) if columns else inputs.values)
    is_known = ~np.isnan(values)
    # Dividing by the largest first keeps the squares from overflowing.
    points = np.where(is_known, values, 0)
    points /= np.maximum(np.abs(points).max(axis=0), np.finfo(float).tiny)
    points -= is_known * (points.sum(axis=0) / np.maximum(is_known.sum(axis=0), 1))
    # A flag stays 0 or 1. Standardised, a rare category would make its rows each other's copies.
    is_flag = (~is_known | (values == 0) | (values == 1)).all(axis=0)
    spread = points.std(axis=0)
    return points / np.where((spread > 0) & ~is_flag, spread, 1)


def _with_columns_shuffled(inputs: Inputs, rng: np.random.Generator) -> Inputs:
    return replace(inputs, values=rng.permuted(inputs.values, axis=0))


def _near_pairs(points: Floats, rows: Indices) -> Any:
    """Pair each of these rows with its neighbours up to the last that a wide gap follows."""
    lengths = np.square(points).sum(axis=1)
    pairs = []
    for block in row_blocks(len(rows), len(points), 1 << 22, least=32):
        own = rows[block]
        squares = points[own] @ points.T
        squares *= -2
        squares += lengths
        squares[np.arange(len(own)), own] = np.inf
        nearest = np.argpartition(squares, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
        found = np.take_along_axis(squares, nearest, 1) + lengths[own, None]
        order = np.argsort(found, axis=1)
        found = np.take_along_axis(found, order, 1).clip(min=_ROUNDING)
        is_gap = found[:, 1:] >= _GAP**2 * found[:, :-1]
        is_before_a_gap = np.logical_or.accumulate(is_gap[:, ::-1], axis=1)[:, ::-1]
        at, place = np.nonzero(is_before_a_gap)
        pairs.append([own[at], nearest[at, order[at, place]]])
    return np.hstack(pairs)
