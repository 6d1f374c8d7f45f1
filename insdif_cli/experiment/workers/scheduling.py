"""Trials as jobs, with the memory that each needs."""

import math
import pickle
from functools import partial
from typing import NamedTuple

import cloudpickle
import numpy as np
from scipy import sparse

from insdif_cli.arrays import stored_values
from insdif_cli.datasets.dataset import Examples
from insdif_cli.errors import InputError
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.outcome import Failure
from insdif_cli.experiment.workers import tasks
from insdif_cli.experiment.workers.pool import Job, run_locally
from insdif_cli.learners._core.memory import Size
from insdif_cli.model import auto
from insdif_cli.model.build import build
from insdif_cli.model.check import check
from insdif_cli.model.settings import combinations

_WORKING_COPIES = 4  # of the features, in a running trial
_WORKER_BYTES = 150 << 20


def checked(methods: list[Method], timeout: float | None) -> dict[str, dict[str, object] | Failure]:
    """Return what `check` finds of each method.

    A user's code never runs in the caller's process.
    """
    found: dict[str, dict[str, object] | Failure] = {}
    jobs = []
    for method in methods:
        if method.is_external:
            call = cloudpickle.dumps(partial(tasks.check_method, method))
            jobs.append(Job(method.name, call, timeout=timeout))
            continue
        try:
            found[method.name] = check(method)
        except InputError as error:
            found[method.name] = Failure(str(error), error.key)
    return found | {job.key: result for job, result in run_locally(jobs, {}, None) if jobs}


class Trial(NamedTuple):
    key: str
    method: Method
    setup: tasks.Setup
    work: tasks.Work


def jobs_on(name: str, examples: Examples, trials: list[Trial], timeout: float | None) -> list[Job]:
    inputs = examples.inputs
    jobs = []
    # A text has a word and a pair for about every six characters, and few of them recur.
    n_terms = 0 if inputs.texts is None else sum(map(len, inputs.texts)) // 3
    features = inputs.one_hot()
    values = stored_values(features)
    width = features.shape[1] + n_terms // 10
    data_bytes = values.nbytes * (1.5 if sparse.issparse(features) else 1) + 12 * n_terms
    per_row = (np.count_nonzero(values) + n_terms) / len(examples)
    for key, method, setup, work in trials:
        split = setup[0]
        n_train = len(split.train)
        n_labels = examples.labels.shape[1]
        size = Size(n_train, len(split.test), width, n_labels, int(per_row * n_train))
        task = tasks.do_external_trial if method.is_external else tasks.do_trial
        warm_up = partial(tasks.warm_up, tasks.PLAINEST_LEARNER)
        picked = auto.resolved(method, inputs, (n_train, n_labels))
        if method.is_built_in:
            variant = {k: v for k, v in method.params.items() if isinstance(v, str)}
            warm_up = partial(tasks.warm_up, picked.use, **variant)
        job = Job(
            key,
            pickle.dumps(partial(task, work, cloudpickle.dumps(method), setup)),
            dataset=name,
            is_external=method.is_external,
            effort=_effort(method, size),
            memory=_memory(picked, size) + _WORKING_COPIES * data_bytes + _WORKER_BYTES,
            modules=method.modules,
            timeout=timeout,
            warm_up=pickle.dumps(warm_up),
        )
        jobs.append(job)
    return jobs


def _effort(method: Method, size: Size) -> float:
    """This only orders the trials. A user's method may be slow, so it starts first."""
    n_settings = math.prod(map(len, method.grid.values()))
    fits = n_settings * (method.tune.folds if method.tune else 1)
    return math.inf if method.is_external else fits * size.nonzeros * size.n_labels


def _memory(method: Method, size: Size) -> float:
    if method.is_external:  # which may get a dense copy
        return 8 * (size.n_train + size.n_test) * size.n_features
    return max(build(method, 0, params)._total_memory(size) for params in combinations(method.grid))
