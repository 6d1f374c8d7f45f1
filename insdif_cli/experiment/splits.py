"""Seeded splits. A split is its test rows; the other rows train."""

import numpy as np
from iterstrat.ml_stratifiers import RepeatedMultilabelStratifiedKFold
from sklearn.model_selection import RepeatedKFold

from insdif_cli.arrays import Bools, Indices
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.errors import InputError
from insdif_cli.experiment.schema import Evaluation


def make_splits(data: Dataset, evaluation: Evaluation, seed: int) -> list[Indices]:
    if evaluation.kind == "cross-validation":
        return folds(data.labels, evaluation, seed)
    if data.n_train is None:
        raise InputError("it has no train/test split. Give test_path, or use cross-validation.")
    return [np.arange(data.n_train, len(data.labels))]


def folds(labels: Bools, evaluation: Evaluation, seed: int) -> list[Indices]:
    if evaluation.folds > len(labels):
        raise InputError(f"{len(labels)} examples are too few for {evaluation.folds} folds.")
    splitter = RepeatedMultilabelStratifiedKFold if evaluation.stratified else RepeatedKFold
    maker = splitter(n_splits=evaluation.folds, n_repeats=evaluation.repeats, random_state=seed)
    # The stratifier takes a single column for a single-label problem.
    strata = np.tile(labels, 2) if labels.shape[1] == 1 else labels
    tests = [test for _, test in maker.split(labels, strata)]
    if not all(map(len, tests)):
        raise InputError("stratifying left a fold empty. Use fewer folds.")
    return tests


def training_rows(n_examples: int, test_rows: Indices) -> Indices:
    return np.delete(np.arange(n_examples), test_rows)
