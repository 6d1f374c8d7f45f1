"""The one loop over inner folds. It lies here, below the model, since blend needs it too."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from insdif_cli.arrays import Floats, Indices, Split
from insdif_cli.learners._core import threads

Result = TypeVar("Result")


def shuffled_folds(groups: Indices, count: int, rng: np.random.RandomState) -> list[Split]:
    """The splitter of a learner's own inner loop. Rows of one group stay in one fold."""
    distinct, numbers = np.unique(groups, return_inverse=True)
    folds = rng.permutation(len(distinct))[numbers] % count
    return [Split(np.flatnonzero(folds == fold), len(groups)) for fold in np.unique(folds)]


def on_each_fold(
    fit_and_apply: Callable[[Split], Result], splits: list[Split], in_threads: bool = False
) -> Iterator[tuple[Indices, Result]]:
    """Yield each split's test rows, with what a fit on its training rows gives for them."""
    results = (threads.mapped if in_threads else map)(fit_and_apply, splits)
    return zip((split.test for split in splits), results, strict=True)


def cross_val_predict(
    fit_and_score: Callable[[Split], Floats], splits: list[Split], in_threads: bool = False
) -> tuple[Indices, Floats]:
    """Return the rows that some split tests, in rising order, and their out-of-fold scores."""
    tests, scores = zip(*on_each_fold(fit_and_score, splits, in_threads), strict=True)
    rows = np.concatenate(tests)
    order = np.argsort(rows, stable=True)
    return rows[order], np.vstack(scores)[order]
