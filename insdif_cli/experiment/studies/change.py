"""The studies by name, and one level of one as a trial applies it."""

from dataclasses import replace
from types import ModuleType
from typing import NamedTuple

import numpy as np

from insdif_cli.arrays import only_where
from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.studies import (
    candidate_labels,
    false_labels,
    flipped_labels,
    kept_features,
    missing_labels,
    training_share,
)

STUDIES: dict[str, ModuleType] = {
    "missing_labels": missing_labels,
    "false_labels": false_labels,
    "candidate_labels": candidate_labels,
    "flipped_labels": flipped_labels,
    "training_share": training_share,
    "kept_features": kept_features,
}


class Change(NamedTuple):
    """One level of a study, as it is drawn for one split."""

    study: str
    level: float
    entropy: int

    def applied_to(self, examples: Examples) -> Examples:
        random = np.random.default_rng(self.entropy)
        changed = STUDIES[self.study].change(examples, self.level, random)
        if changed.observed is None:
            return changed
        return replace(changed, labels=only_where(changed.labels, changed.observed))
