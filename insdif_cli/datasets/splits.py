"""Splits, and the seeded splitters that make them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices, Split
from insdif_cli.datasets.copies.finding import units_of
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.group_splits import deal
from insdif_cli.errors import InputError, counted

Splitter = Callable[[Examples], list[Split]]


def k_folds(count: int, seed: int, repeats: int = 1, stratified: bool = False) -> Splitter:
    def split(examples: Examples) -> list[Split]:
        from iterstrat.ml_stratifiers import RepeatedMultilabelStratifiedKFold
        from sklearn.model_selection import RepeatedKFold

        if count > len(examples):
            raise InputError(f"{len(examples)} examples are too few for {count} folds.")
        if (units := units_of(examples)) is not None:
            deals = _deals(examples, units, np.full(count, 1 / count), seed, repeats, stratified)
            return [_testing(examples, parts == fold) for parts in deals for fold in range(count)]
        kind = RepeatedMultilabelStratifiedKFold if stratified else RepeatedKFold
        return _splits(
            kind(n_splits=count, n_repeats=repeats, random_state=seed), examples, stratified
        )

    return split


def holdouts(test_share: float, seed: int, repeats: int = 1, stratified: bool = False) -> Splitter:
    def split(examples: Examples) -> list[Split]:
        from iterstrat.ml_stratifiers import MultilabelStratifiedShuffleSplit
        from sklearn.model_selection import ShuffleSplit

        count = round(test_share * len(examples))
        if not 0 < count < len(examples):
            holdout = f"a holdout of {100 * test_share:.4g}%"
            raise InputError(f"{len(examples)} examples are too few for {holdout}.")
        if (units := units_of(examples)) is not None:
            shares = np.array([test_share, 1 - test_share])
            deals = _deals(examples, units, shares, seed, repeats, stratified)
            return [_testing(examples, parts == 0) for parts in deals]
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
        return [_in_time(examples, stretches <= at, stretches == at + 1) for at in steps]

    return split


def _in_time(examples: Examples, is_train: Bools, is_test: Bools) -> Split:
    """A group with rows on both sides keeps those on the side where it has the greater share."""
    if (groups := examples.groups) is not None:
        in_train, in_test = (np.bincount(groups, side) / side.sum() for side in (is_train, is_test))
        is_tested = (in_test > in_train)[groups]
        is_train = is_train & ~is_tested
        is_test = is_test & is_tested
    if not (is_train.any() and is_test.any()):
        raise InputError("a stretch of time has only groups that were there before it.")
    test = _not_trained_on(examples, is_train, is_test)
    return Split(test, len(examples), np.flatnonzero(is_train))


def _testing(examples: Examples, is_test: Bools) -> Split:
    test = _not_trained_on(examples, ~is_test, is_test)
    is_whole = len(test) == is_test.sum()
    return Split(test, len(examples), None if is_whole else np.flatnonzero(~is_test))


def _not_trained_on(examples: Examples, is_train: Bools, is_test: Bools) -> Indices:
    """Return the test rows less those with a copy in training, unless that leaves none."""
    if examples.copies is None:
        return np.flatnonzero(is_test)
    is_new = is_test & ~np.isin(examples.copies, examples.copies[is_train])
    return np.flatnonzero(is_new if is_new.any() else is_test)


def _deals(
    examples: Examples, units: Indices, shares: Floats, seed: int, repeats: int, stratified: bool
) -> list[Indices]:
    """Return each row's part, for each repeat."""
    distinct, numbers = np.unique(units, return_inverse=True)
    if len(distinct) < len(shares):
        kind = "distinct examples" if examples.groups is None else "groups"
        raise InputError(
            f"there are too few {kind} ({len(distinct)}) to divide into {len(shares)} parts."
        )
    rng = np.random.RandomState(seed)
    labels = examples.labels if stratified else None
    return [deal(numbers, shares, labels, rng) for _ in range(repeats)]


def _splits(maker: Any, examples: Examples, stratified: bool) -> list[Split]:
    count = len(examples)
    strata = examples.labels.toarray() if stratified else np.zeros((count, 2))
    if strata.shape[1] == 1:  # which the stratifier would take for a single-label problem
        strata = np.tile(strata, 2)
    tests = [np.sort(test) for _, test in maker.split(strata, strata)]
    if not all(0 < len(test) < count for test in tests):
        raise InputError("stratifying left a part empty. Use fewer folds, or no stratifying.")
    return [Split(test, count) for test in tests]
