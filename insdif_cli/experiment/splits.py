"""Seeded splits. A split is its test rows; the other rows train."""

from typing import TYPE_CHECKING

import numpy as np
from iterstrat.ml_stratifiers import RepeatedMultilabelStratifiedKFold
from sklearn.model_selection import RepeatedKFold

from insdif_cli.arrays import Bools, Indices
from insdif_cli.errors import InputError

if TYPE_CHECKING:
    from insdif_cli.datasets.dataset import Dataset
    from insdif_cli.experiment.config.schema import Evaluation


def make_splits(data: "Dataset", evaluation: "Evaluation", seed: int) -> list[Indices]:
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
    # The stratifier takes a single column for a single-label problem.
    strata = np.tile(labels, 2) if labels.shape[1] == 1 else labels
    tests = [test for _, test in maker.split(labels, strata)]
    if not all(map(len, tests)):
        raise InputError("stratifying left a fold empty. Use fewer folds.")
    return tests
