"""Splits, and the seeded splitters that make them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from insdif_cli.arrays import Split
from insdif_cli.datasets.dataset import Examples
from insdif_cli.errors import InputError

Splitter = Callable[[Examples], list[Split]]


def k_folds(count: int, seed: int, repeats: int = 1, stratified: bool = False) -> Splitter:
    def split(examples: Examples) -> list[Split]:
        from iterstrat.ml_stratifiers import RepeatedMultilabelStratifiedKFold
        from sklearn.model_selection import RepeatedKFold

        if count > len(examples):
            raise InputError(f"{len(examples)} examples are too few for {count} folds.")
        kind = RepeatedMultilabelStratifiedKFold if stratified else RepeatedKFold
        return _splits(kind(n_splits=count, n_repeats=repeats, random_state=seed), examples)

    return split


def holdouts(test_share: float, seed: int, repeats: int = 1, stratified: bool = False) -> Splitter:
    def split(examples: Examples) -> list[Split]:
        from iterstrat.ml_stratifiers import MultilabelStratifiedShuffleSplit
        from sklearn.model_selection import ShuffleSplit

        count = round(test_share * len(examples))
        if not 0 < count < len(examples):
            holdout = f"a holdout of {100 * test_share:.4g}%"
            raise InputError(f"{len(examples)} examples are too few for {holdout}.")
        kind = MultilabelStratifiedShuffleSplit if stratified else ShuffleSplit
        return _splits(kind(repeats, test_size=count, random_state=seed), examples)

    return split


def _splits(maker: Any, examples: Examples) -> list[Split]:
    labels = examples.labels
    # The stratifier takes a single column for a single-label problem.
    strata = np.tile(labels, 2) if labels.shape[1] == 1 else labels
    tests = [np.sort(test) for _, test in maker.split(labels, strata)]
    if not all(0 < len(test) < len(labels) for test in tests):
        raise InputError("stratifying left a part empty. Use fewer folds, or no stratifying.")
    return [Split(test, len(labels)) for test in tests]
