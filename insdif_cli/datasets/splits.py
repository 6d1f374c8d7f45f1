"""Splits, and the seeded splitters that make them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from insdif_cli.arrays import Bools, Indices, Split
from insdif_cli.datasets.dataset import Examples
from insdif_cli.errors import InputError, counted

Splitter = Callable[[Examples], list[Split]]


def k_folds(count: int, seed: int, repeats: int = 1, stratified: bool = False) -> Splitter:
    def split(examples: Examples) -> list[Split]:
        from iterstrat.ml_stratifiers import RepeatedMultilabelStratifiedKFold
        from sklearn.model_selection import RepeatedKFold

        if count > len(examples):
            raise InputError(f"{len(examples)} examples are too few for {count} folds.")
        if examples.groups is not None:
            return _group_folds(_checked_groups(examples, stratified), count, seed, repeats)
        kind = RepeatedMultilabelStratifiedKFold if stratified else RepeatedKFold
        return _splits(
            kind(n_splits=count, n_repeats=repeats, random_state=seed), examples, stratified
        )

    return split


def holdouts(test_share: float, seed: int, repeats: int = 1, stratified: bool = False) -> Splitter:
    def split(examples: Examples) -> list[Split]:
        from iterstrat.ml_stratifiers import MultilabelStratifiedShuffleSplit
        from sklearn.model_selection import GroupShuffleSplit, ShuffleSplit

        count = round(test_share * len(examples))
        if not 0 < count < len(examples):
            holdout = f"a holdout of {100 * test_share:.4g}%"
            raise InputError(f"{len(examples)} examples are too few for {holdout}.")
        if examples.groups is not None:
            groups = _checked_groups(examples, stratified)
            n_tested = np.clip(round(test_share * (groups.max() + 1)), 1, groups.max())
            maker = GroupShuffleSplit(repeats, test_size=n_tested, random_state=seed)
            return [Split(test, len(groups)) for _, test in maker.split(groups, groups=groups)]
        kind = MultilabelStratifiedShuffleSplit if stratified else ShuffleSplit
        return _splits(kind(repeats, test_size=count, random_state=seed), examples, stratified)

    return split


def time_folds(count: int, first_share: float | None = None) -> Splitter:
    """Each split tests on a stretch of time, and trains on all that came before it.

    The first trains on `first_share` of the rows, or by default on as many as a stretch has.
    """

    def split(examples: Examples) -> list[Split]:
        times = examples.times
        if times is None:
            raise InputError("`kind: time` needs a time_column.")
        rising = np.sort(times)
        shares = np.linspace(first_share or 1 / (count + 1), 1, count + 1)[:-1]
        # Rows of the same time stay together, so a stretch begins at the nearest change of time.
        changes = np.flatnonzero(rising[1:] != rising[:-1]) + 1
        if len(changes) < count:
            distinct = counted(len(changes) + 1, "distinct time")
            folds = counted(count, "fold")
            raise InputError(f"time_column has {distinct}, too few for {folds} in time.")
        nearest = np.array([np.abs(changes - share * len(times)).argmin() for share in shares])
        steps = np.arange(count)
        distinct_starts = np.minimum(np.maximum.accumulate(nearest - steps), len(changes) - count)
        stretches = np.searchsorted(rising[changes[distinct_starts + steps]], times, "right")
        return [_apart(stretches <= at, stretches == at + 1, examples.groups) for at in steps]

    return split


def _apart(is_train: Bools, is_test: Bools, groups: Indices | None) -> Split:
    """A group with rows on both sides keeps those on the side where it has the greater share."""
    if groups is not None:
        in_train, in_test = (np.bincount(groups, side) / side.sum() for side in (is_train, is_test))
        is_tested = (in_test > in_train)[groups]
        is_train = is_train & ~is_tested
        is_test = is_test & is_tested
    if not (is_train.any() and is_test.any()):
        raise InputError("a stretch of time has only groups, or texts, that were there before it.")
    return Split(np.flatnonzero(is_test), len(is_test), np.flatnonzero(is_train))


def _checked_groups(examples: Examples, stratified: bool) -> Indices:
    """Return them numbered from 0."""
    if stratified:
        raise InputError("splits cannot both keep groups whole and be stratified. Drop one.")
    return np.unique(np.asarray(examples.groups), return_inverse=True)[1]


def _group_folds(groups: Indices, count: int, seed: int, repeats: int) -> list[Split]:
    """scikit-learn's folds have even sizes only if it does not shuffle, so the groups are."""
    from sklearn.model_selection import GroupKFold

    n_groups = int(groups.max()) + 1
    if count > n_groups:
        raise InputError(f"there are too few groups, or distinct texts, for {count} folds.")
    rng = np.random.RandomState(seed)
    draws = (rng.permutation(n_groups)[groups] for _ in range(repeats))
    folds = (fold for drawn in draws for fold in GroupKFold(count).split(drawn, groups=drawn))
    return [Split(test, len(groups)) for _, test in folds]


def _splits(maker: Any, examples: Examples, stratified: bool) -> list[Split]:
    count = len(examples)
    strata = examples.labels.toarray() if stratified else np.zeros((count, 2))
    if strata.shape[1] == 1:  # which the stratifier would take for a single-label problem
        strata = np.tile(strata, 2)
    tests = [np.sort(test) for _, test in maker.split(strata, strata)]
    if not all(0 < len(test) < count for test in tests):
        raise InputError("stratifying left a part empty. Use fewer folds, or no stratifying.")
    return [Split(test, count) for test in tests]
