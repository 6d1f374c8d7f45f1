"""The splits that a config's `evaluation` asks for."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from insdif_cli.arrays import Split
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.splits import holdouts, k_folds, time_folds
from insdif_cli.errors import InputError
from insdif_cli.experiment import split_file
from insdif_cli.experiment.config.schema import Resampling

_MAX_ROWS = 500_000_000


def make_splits(data: Dataset, how: Resampling, seed: int, given: Path | None) -> list[Split]:
    """The test rows of given splits are in their file's order, and all others are sorted."""
    count = data.n_examples
    if given:
        return split_file.read(given, data.name, count)
    if count * how.n_splits > _MAX_ROWS:
        raise InputError(
            f"{how.n_splits:,} splits of {count:,} examples are above the limit of "
            f"{_MAX_ROWS:,} in all. Use fewer folds or repeats."
        )
    if how.kind == "time":
        return time_folds(how.folds)(data.examples)
    if how.kind == "holdout":
        return holdouts(how.test_share, seed, how.repeats, how.stratified)(data.examples)
    if how.kind == "cross-validation":
        return k_folds(how.folds, seed, how.repeats, how.stratified)(data.examples)
    if data.n_train is None:
        raise InputError("it has no train/test split. Give test_path, or use cross-validation.")
    return [Split(np.arange(data.n_train, count), count)] * how.repeats


def leaks(data: Dataset, splits: list[Split]) -> Iterator[str]:
    """Yield what the splits let through from their test rows to their training rows."""
    times, groups = data.times, data.groups
    if times is not None and any(times[s.train].max() > times[s.test].min() for s in splits):
        yield "these splits train on rows that are newer than their test rows. Use `kind: time`"
    if groups is not None and any(np.isin(groups[s.test], groups[s.train]).any() for s in splits):
        yield "these splits put some groups in both the training rows and the test rows"
