"""Seeded splits. A split is its test rows; the other rows train."""

from typing import TYPE_CHECKING, Any

import numpy as np
from iterstrat.ml_stratifiers import (
    MultilabelStratifiedShuffleSplit,
    RepeatedMultilabelStratifiedKFold,
)
from sklearn.model_selection import RepeatedKFold, ShuffleSplit

from insdif_cli.arrays import Bools, Indices
from insdif_cli.errors import InputError

if TYPE_CHECKING:
    from insdif_cli.datasets.dataset import Dataset
    from insdif_cli.experiment.config.schema import Evaluation

_MAX_ROWS = 500_000_000


def make_splits(data: "Dataset", evaluation: "Evaluation", seed: int) -> list[Indices]:
    if len(data.labels) * evaluation.n_splits > _MAX_ROWS:
        raise InputError(
            f"{evaluation.n_splits:,} splits of {len(data.labels):,} examples are above the "
            f"limit of {_MAX_ROWS:,} in all. Use fewer folds or repeats."
        )
    if evaluation.kind == "holdout":
        return _holdout(data.labels, evaluation, seed)
    if evaluation.kind == "cross-validation":
        return folds(data.labels, evaluation.folds, seed, evaluation.repeats, evaluation.stratified)
    if data.n_train is None:
        raise InputError("it has no train/test split. Give test_path, or use cross-validation.")
    return [np.arange(data.n_train, len(data.labels))]


def folds(
    labels: Bools, count: int, seed: int, repeats: int = 1, stratified: bool = False
) -> list[Indices]:
    if count > len(labels):
        raise InputError(f"{len(labels)} examples are too few for {count} folds.")
    splitter = RepeatedMultilabelStratifiedKFold if stratified else RepeatedKFold
    maker = splitter(n_splits=count, n_repeats=repeats, random_state=seed)
    return _test_rows(maker, labels)


def _holdout(labels: Bools, evaluation: "Evaluation", seed: int) -> list[Indices]:
    count = round(evaluation.test_share * len(labels))
    if not 0 < count < len(labels):
        raise InputError(f"{len(labels)} examples are too few for a {evaluation}.")
    splitter = MultilabelStratifiedShuffleSplit if evaluation.stratified else ShuffleSplit
    return _test_rows(splitter(evaluation.repeats, test_size=count, random_state=seed), labels)


def _test_rows(maker: Any, labels: Bools) -> list[Indices]:
    # The stratifier takes a single column for a single-label problem.
    strata = np.tile(labels, 2) if labels.shape[1] == 1 else labels
    tests = [np.sort(test) for _, test in maker.split(labels, strata)]
    if not all(0 < len(test) < len(labels) for test in tests):
        raise InputError("stratifying left a part empty. Use fewer folds, or no stratifying.")
    return tests
