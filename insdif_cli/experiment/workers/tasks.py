"""What a worker process is asked to do."""

import pickle
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from insdif_cli.arrays import Indices
from insdif_cli.experiment.methods import loaded_files
from insdif_cli.experiment.methods.check import check
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.outcome import Examples, Outcome
from insdif_cli.experiment.trial import run_trial


def check_method(method: Method, scratch: Path, _: None) -> dict[str, Any]:
    _install(method, scratch)
    return check(method)


def do_trial(pickled: bytes, test_rows: Indices, seed: int, scratch: Path, data: Path) -> Outcome:
    features, labels = joblib.load(data, mmap_mode="c")  # all workers share these pages
    features = np.asarray(features) if isinstance(features, np.ndarray) else features
    method = pickle.loads(pickled)
    _install(method, scratch)
    return run_trial(method, Examples(features, np.asarray(labels)), test_rows, seed)


def do_external_trial(
    pickled: bytes, test_rows: Indices, seed: int, scratch: Path, data: Path
) -> Outcome:
    """The method comes pickled, since unpickling it may already run the user's code."""
    loaded = loaded_files.watch(scratch)
    outcome = do_trial(pickled, test_rows, seed, scratch, data)
    return outcome._replace(facts=outcome.facts | {"loaded": loaded()})


def _install(method: Method, scratch: Path) -> None:
    for file in method.files.values():
        file.install(scratch)


@cache
def warm_up(use: str, /, **variant: str) -> None:
    """Run a tiny trial, so that no real one's time includes loading or compiling our own code."""
    method = Method(name=use, entry=use, use=use, params=variant)
    run_trial(method, Examples(np.eye(4), np.eye(4, dtype=bool)), np.array([3]), 0)
