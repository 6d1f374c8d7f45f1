"""A fit to a whole data set, in the caller's process, with what it takes to read other rows."""

import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from numbers import Integral
from typing import Any

import joblib
import numpy as np
from sklearn.utils import check_random_state

from insdif_cli.datasets.columns import encoded_width
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.errors import InputError
from insdif_cli.learners._core import threads
from insdif_cli.model import embeddings, fitting, seen_rows
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.ranges import Ranges
from insdif_cli.model.settings import MethodSettings


def fit_dataset(
    method: MethodSettings,
    data: Dataset,
    random_state: Any,
    jobs: int | None,
    keep_copies_together: bool,
    with_estimate: bool = False,
) -> Fitted:
    jobs = _checked(jobs)
    if method.encoder and data.texts is not None:
        embeddings.prepare(embeddings.find(method.encoder), data.texts, data.name, jobs)
    if method.precision and method.min_labels:
        warnings.warn(
            "A forced tag could miss the precision, so min_labels is not used.", stacklevel=3
        )
    is_estimated = with_estimate or method.is_auto or method.precision
    with fitting_here(jobs):
        fitted = fitting.fit(
            method,
            data.examples,
            _seed_from(random_state),
            copy_rule="all" if keep_copies_together else "none",
            label_names=data.label_names if is_estimated else None,
        )
    categories = fitted.features.categories
    schema = data.schema
    if categories.columns:
        schema = schema._replace(
            width=encoded_width(categories.columns), columns=categories.columns
        )
    fitted = replace(fitted, schema=schema, label_names=data.label_names, umask=data.umask)
    fitted = replace(fitted, ranges=Ranges.fit(categories, data.inputs))
    return seen_rows.with_keys(fitted, data.inputs)


def _seed_from(random_state: Any) -> int:
    """One whole number seeds every part of a fit, and a model file can hold it."""
    try:
        rng = check_random_state(random_state)
    except ValueError:
        problem = f"must be a whole number from 0, or a RandomState, not {random_state!r}."
        raise InputError(f"random_state {problem}", key="random_state") from None
    return int(random_state if isinstance(random_state, Integral) else rng.randint(2**31))


def _checked(jobs: int | None) -> int:
    if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
        raise InputError(f"jobs must be a whole number from 1, not {jobs!r}.")
    return jobs or joblib.cpu_count()


@contextmanager
def fitting_here(jobs: int | None) -> Iterator[None]:
    """Use so many cores of the caller's process, and leave its random state as it was."""
    pythons = random.getstate()
    numpys = np.random.get_state()
    torchs: Any = nullcontext()
    if torch := sys.modules.get("torch"):  # Asking for a GPU's state would start CUDA.
        gpus = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
        torchs = torch.random.fork_rng(devices=gpus)
    try:
        with torchs, threads.using(_checked(jobs)):
            yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)
