"""Trials as jobs, with their costs."""

import pickle
from functools import partial

import cloudpickle
import numpy as np
from scipy import sparse

from insdif_cli.arrays import Indices, stored_values
from insdif_cli.datasets.dataset import WithText
from insdif_cli.errors import InputError
from insdif_cli.experiment.config.schema import Experiment
from insdif_cli.experiment.methods.build import build
from insdif_cli.experiment.methods.check import check
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.methods.tuning import combinations
from insdif_cli.experiment.outcome import Examples, Failure
from insdif_cli.experiment.workers import tasks
from insdif_cli.experiment.workers.pool import Job, run_locally
from insdif_cli.learners._core.costs import Cost, Size, unknown_cost

_WORKING_COPIES = 4  # of the features, in a running trial
_WORKER_BYTES = 150 << 20


def checked(methods: list[Method], timeout: float | None) -> dict[str, dict[str, object] | Failure]:
    """What `check` finds of each method. A user's code never runs in the caller's process."""
    found: dict[str, dict[str, object] | Failure] = {}
    jobs = []
    for method in methods:
        if method.versions:
            call = cloudpickle.dumps(partial(tasks.check_method, method))
            jobs.append(Job(method.name, call, timeout=timeout))
            continue
        try:
            found[method.name] = check(method)
        except InputError as error:
            found[method.name] = Failure(str(error), error.key)
    return found | {job.key: result for job, result in run_locally(jobs, {}, None) if jobs}


def jobs_on(
    name: str, examples: Examples, trials: list[tuple[str, Method, Indices]], experiment: Experiment
) -> list[Job]:
    """`trials` holds the key, the method and the test rows of each."""
    features, n_terms = examples.features, 0
    if isinstance(features, WithText):  # a word and a pair for about every six characters
        features, n_terms = features.numbers, sum(map(len, features.texts)) // 3
    (count, width), values = features.shape, stored_values(features)
    data_bytes = values.nbytes * (1.5 if sparse.issparse(features) else 1) + 12 * n_terms
    per_row, jobs = (np.count_nonzero(values) + n_terms) / count, []
    width += n_terms // 10  # few of them recur
    for key, method, rows in trials:
        n_train = count - len(rows)
        size = Size(n_train, len(rows), width, examples.labels.shape[1], int(per_row * n_train))
        seconds, memory = _cost(method, size)
        cost = Cost(seconds, memory + _WORKING_COPIES * data_bytes + _WORKER_BYTES)
        task = tasks.do_external_trial if method.versions else tasks.do_trial
        call = pickle.dumps(partial(task, cloudpickle.dumps(method), rows, experiment.seed))
        job = Job(key, call, name, bool(method.versions), cost, method.modules, experiment.timeout)
        warm_up = partial(tasks.warm_up, "prior")
        if method.is_built_in:
            variant = {k: v for k, v in method.params.items() if isinstance(v, str)}
            warm_up = partial(tasks.warm_up, method.use, **variant)
        jobs.append(job._replace(warm_up=pickle.dumps(warm_up)))
    return jobs


def _cost(method: Method, size: Size) -> Cost:
    if method.versions:
        return unknown_cost(size)
    settings = combinations(method.tune.grid if method.tune else {})
    costs = [build(method, 0, setting)._cost(size) for setting in settings]
    fits = (method.tune.folds if method.tune else 1) * (3 if method.needs_cuts else 1)
    return Cost(fits * sum(cost.seconds for cost in costs), max(cost.memory for cost in costs))
