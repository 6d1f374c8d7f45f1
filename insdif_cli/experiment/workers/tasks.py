"""What a worker process is asked to do."""

from functools import cache
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from insdif_cli.arrays import Indices
from insdif_cli.experiment.methods.check import check
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.outcome import Examples, Outcome
from insdif_cli.experiment.trial import run_trial
from insdif_cli.learners.registry import learner_class


def check_method(method: Method, scratch: Path, _: None) -> dict[str, Any]:
    _install(method, scratch)
    return check(method)


def do_trial(method: Method, test_rows: Indices, seed: int, scratch: Path, data: Path) -> Outcome:
    _install(method, scratch)
    features, labels = joblib.load(data, mmap_mode="c")  # all workers share these pages
    features = np.asarray(features) if isinstance(features, np.ndarray) else features
    return run_trial(method, Examples(features, np.asarray(labels)), test_rows, seed)


def _install(method: Method, scratch: Path) -> None:
    for file in method.files.values():
        file.install(scratch)


@cache
def warm_up(use: str, /, **variant: str) -> None:
    """Load or compile a built-in learner's inner loops, so that no trial's time includes that."""
    learner_class(use)(**variant).fit(np.eye(3), np.eye(3, dtype=bool))
