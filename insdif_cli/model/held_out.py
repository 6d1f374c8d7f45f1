"""The training rows' outputs from fits that did not see them, and the folds for those."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from insdif_cli.arrays import Indices, Matrix, Outputs, Split, stacked
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.splits import Splitter, k_folds, time_folds
from insdif_cli.learners._core.out_of_fold import on_each_fold
from insdif_cli.progress import report_progress

FOLDS = 3
_OLDER = 0.5  # of the rows, on which the first fold in time trains, so that it is like the model


class HeldOut(NamedTuple):
    rows: Indices
    scores: Matrix
    chosen: Any  # the learner's own label sets
    splits: list[Split]  # none, for a learner's own shortcut


def inner_splitter(count: int, seed: int) -> Splitter:
    """Return the splitter of every inner loop. It keeps groups whole, and follows any times."""

    def split(examples: Examples) -> list[Split]:
        if examples.times is None:
            return k_folds(count, seed)(examples)
        n_changes = len(np.unique(examples.times)) - 1
        return time_folds(max(1, min(count, n_changes)), _OLDER)(examples)

    return split


def by_folds(fit_and_apply: Callable[[Split], Outputs], splits: list[Split]) -> HeldOut:
    outputs = []
    for done, (_, each) in enumerate(on_each_fold(fit_and_apply, splits), 1):
        outputs.append(each)
        report_progress("Holding rows out", done, len(splits), f"{done}/{len(splits)} folds")
    scores, chosen = zip(*outputs, strict=True)
    return HeldOut(
        np.concatenate([split.test for split in splits]), stacked(scores), stacked(chosen), splits
    )
