"""The training rows' outputs from fits that did not see them, and the folds for those."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from insdif_cli.arrays import Indices, Matrix, Outputs, Split, only_where, stacked
from insdif_cli.datasets.copies.finding import divides_copies, units_of
from insdif_cli.datasets.copies.sets import sizes_of
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.splits import Splitter, k_folds, time_folds
from insdif_cli.learners._core.out_of_fold import on_each_fold
from insdif_cli.model.evaluation import Scored
from insdif_cli.progress import report_progress

FOLDS = 3
_OLDER = 0.5  # of the rows, on which the first fold in time trains, so that it is like the model
# Rows that are held out, for a learner that must search for each. A rare label is applied only if
# these show it to be learnt, so fewer would cost recall.
_SAMPLE = 20_000
_MET_SHARE = 0.25  # of a label's uses
_FEW_COPIES = 0.05  # of the rows, which can be done without
PROBE_ROWS = 3000
_MOST_OF_A_GROUP = 100
_STRETCH = 30  # rows


class HeldOut(NamedTuple):
    rows: Indices
    scored: Scored  # with the learner's own label sets
    splits: list[Split]  # none, for a learner's own shortcut


def inner_splitter(count: int, seed: int) -> Splitter:
    """Return the splitter of every inner loop. It keeps groups whole, and follows any times."""

    def split(examples: Examples) -> list[Split]:
        if examples.times is None:
            return k_folds(count, seed)(examples)
        n_changes = len(np.unique(examples.times)) - 1
        return time_folds(max(1, min(count, n_changes)), _OLDER)(examples)

    return split


def probe_rows(count: int, groups: Indices | None) -> Indices:
    """Return a quick sample: whole groups, or else stretches of the file, where a leak lies."""
    if count <= PROBE_ROWS:
        return np.arange(count)
    units = np.arange(count) // _STRETCH if groups is None else groups
    places = np.random.default_rng(0).permutation(units.max() + 1)[units]
    order = np.argsort(places, stable=True)
    rank_in_unit = np.arange(count) - np.searchsorted(places[order], places[order])
    return np.sort(order[rank_in_unit < _MOST_OF_A_GROUP][:PROBE_ROWS])


def by_shortcut(
    shortcut: Callable[..., Matrix], learner: Any, examples: Examples, seed: int
) -> HeldOut | None:
    """Take a learner's leave-one-out or out-of-bag scores. Return None where they would leak."""
    rows = _rows_without_a_leak(examples, takes_groups="groups" in learner._takes)
    if rows is None:
        return None
    rows = _once_each(rows, examples)
    if learner._is_sparse:
        rows = _some_of(rows, _SAMPLE, np.random.RandomState(seed))
        scores = shortcut(rows)
    else:
        scores = shortcut() if len(rows) == len(examples) else shortcut()[rows]
    return HeldOut(rows, _scored(examples, rows, scores, learner._label_sets(scores)), [])


def by_folds(
    fit_and_apply: Callable[[Split], Outputs], examples: Examples, seed: int, is_sampled: bool
) -> HeldOut:
    splits = inner_splitter(FOLDS, seed)(examples)
    if examples.copies is not None:
        splits = [
            Split(_once_each(split.test, examples), len(examples), split.train) for split in splits
        ]
    if is_sampled:
        rng = np.random.RandomState(seed)
        splits = [
            Split(_some_of(split.test, _SAMPLE // FOLDS, rng), len(examples), split.train)
            for split in splits
        ]
    outputs = []
    for done, (_, each) in enumerate(on_each_fold(fit_and_apply, splits), 1):
        outputs.append(each)
        report_progress("Holding rows out", done, len(splits), f"{done}/{len(splits)} folds")
    scores, chosen = zip(*outputs, strict=True)
    rows = np.concatenate([split.test for split in splits])
    held = HeldOut(rows, _scored(examples, rows, stacked(scores), stacked(chosen)), splits)
    if examples.times is None or examples.observed is None or is_sampled:
        return held
    return _with_young_labels(held, examples, fit_and_apply)


def _scored(examples: Examples, rows: Indices, scores: Matrix, chosen: Any) -> Scored:
    observed = None if examples.observed is None else examples.observed[rows]
    return Scored(examples.labels[rows], scores, chosen, observed)


def _with_young_labels(
    held: HeldOut, examples: Examples, fit_and_apply: Callable[[Split], Outputs]
) -> HeldOut:
    """A fold can say nothing of a label that was unknown in all the rows before it.

    Those that the last fold has hardly met get one more fold, from the middle of their uses on.
    """
    labels, scores, chosen, observed = held.scored
    assert examples.observed is not None and observed is not None
    has_met = [examples.observed[split.train].any(axis=0) for split in held.splits]
    observed = observed & np.repeat(has_met, [len(split.test) for split in held.splits], axis=0)

    last = held.splits[-1]
    n_met = examples.labels[last.train].getnnz(axis=0)
    young = np.flatnonzero(n_met < _MET_SHARE * examples.labels.getnnz(axis=0))
    young = young[~examples.observed[:, young].all(axis=0)]
    if len(young):
        uses = np.sort(examples.times[examples.labels[:, young].nonzero()[0]])
        is_newer = examples.times >= uses[len(uses) // 2]
        is_tested = is_newer & np.isin(np.arange(len(examples)), last.test)
        # A group or a copy that is tested must not be trained on.
        units = units_of(examples)
        is_train = ~is_newer & (units is None or ~np.isin(units, units[is_tested]))
        if is_tested.any() and is_train.any():
            split = Split(np.flatnonzero(is_tested), len(examples), np.flatnonzero(is_train))
            cells = np.ix_(np.flatnonzero(is_tested[held.rows]), young)
            for old, new in zip((scores, chosen), fit_and_apply(split), strict=True):
                if old is not None:
                    old[cells] = new[:, young]
            observed[:, young] = False
            observed[cells] = examples.observed[split.test][:, young]
    return held._replace(scored=Scored(only_where(labels, observed), scores, chosen, observed))


def _rows_without_a_leak(examples: Examples, takes_groups: bool) -> Indices | None:
    """Return the rows that a shortcut scores honestly, unless they are too few to stand for all."""
    if examples.times is not None:
        return None
    units = units_of(examples)
    if units is None or (takes_groups and not divides_copies(units, examples.copies)):
        return np.arange(len(examples))
    if examples.groups is not None:
        return None
    alone = np.flatnonzero(sizes_of(units) == 1)
    return alone if len(alone) >= (1 - _FEW_COPIES) * len(examples) else None


def _once_each(rows: Indices, examples: Examples) -> Indices:
    """Rows of a table that were repeated to balance its tags must not count as many."""
    if examples.copies is None or examples.inputs.texts is not None:
        return rows
    shuffled = np.random.RandomState(0).permutation(rows)  # since copies may differ in their tags
    return np.sort(shuffled[np.unique(examples.copies[shuffled], return_index=True)[1]])


def _some_of(rows: Indices, count: int, rng: np.random.RandomState) -> Indices:
    return np.sort(rng.permutation(rows)[:count])
