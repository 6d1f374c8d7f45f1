"""What a worker process is asked to do."""

import pickle
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from insdif_cli.arrays import Split
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.copies.finding import CopyRule
from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.methods import loaded_files
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.methods.user_code import modules_run
from insdif_cli.experiment.studies.change import Change
from insdif_cli.experiment.trial import run_trial
from insdif_cli.learners._core import threads
from insdif_cli.model.build import factory_of
from insdif_cli.model.check import check

# A trial's split, its seed, any study's change, and the copies that its inner folds keep together.
Setup = tuple[Split, int, Change | None, CopyRule]
Work = Callable[..., Any]  # of a method, the examples and a setup, as `run_trial` is

PLAINEST_LEARNER = "prior"  # with which to warm up the code that all trials share


def check_method(method: Method, scratch: Path, _: None) -> dict[str, Any]:
    _install(method, scratch)
    return check(method)


def do_trial(work: Work, pickled: bytes, setup: Setup, scratch: Path, data: Path) -> Any:
    examples = joblib.load(data, mmap_mode="c")  # all workers share these pages
    method = pickle.loads(pickled)
    _install(method, scratch)
    # These come now, so that no fit's time includes an import, and so that PyTorch is seeded.
    for use in method.versions:
        if ":" in use:
            factory_of(use, None)
    if "torch" in method.forkable_libraries and find_spec("torch"):
        import_module("torch._dynamo")
        import_module("torch").set_num_threads(1)  # It counted the cores before the fork.
    with threads.using(threads.count()):  # again, since those may have loaded more libraries
        return work(method, examples, *setup)


def do_external_trial(work: Work, pickled: bytes, setup: Setup, scratch: Path, data: Path) -> Any:
    """The method comes pickled, since unpickling it may already run the user's code."""
    loaded = loaded_files.watch(scratch)
    outcome = do_trial(work, pickled, setup, scratch, data)
    return outcome._replace(
        facts=outcome.facts | {"loaded": loaded(), "modules": modules_run(scratch)}
    )


def _install(method: Method, scratch: Path) -> None:
    for file in method.files.values():
        file.install(scratch)


@cache
def warm_up(use: str, /, **variant: str) -> None:
    """Run a tiny trial, so that no real one's time includes loading or compiling our own code."""
    method = Method(name=use, entry=use, use=use, params=variant)
    run_trial(
        method, Examples(Inputs(np.eye(4)), np.eye(4, dtype=bool)), Split(np.array([3]), 4), 0
    )
