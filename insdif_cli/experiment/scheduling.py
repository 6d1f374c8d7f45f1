"""The trials of a plan, with their costs, in the order to start them."""

import math

import numpy as np
from scipy import sparse

from insdif_cli.arrays import stored_values
from insdif_cli.datasets.hashing import content_hash
from insdif_cli.errors import InsdifError
from insdif_cli.experiment.estimators import build
from insdif_cli.experiment.methods import Method, combinations
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.record import Place
from insdif_cli.experiment.trial import Examples, Trial
from insdif_cli.learners.base import estimate_cost
from insdif_cli.learners.costs import Cost, Size

_WORKING_COPIES = 4  # of the features, in a running trial
_WORKER_BYTES = 150 << 20


def longest_first(plan: Plan, places: list[Place]) -> tuple[list[Trial], dict[str, Examples]]:
    """So that no core waits at the end for one long trial."""
    manifest, trials, examples = plan.description[0], [], {}
    for described in manifest.datasets:
        own = [place for place in places if place[0] == described.name]
        if not own:
            continue
        data = plan.datasets[described.name]
        if content_hash(data) != described.hash:
            raise InsdifError(f"{described.name} changed as the run began. Run the command again.")
        examples[described.name] = Examples(data.features, data.labels)
        values = stored_values(data.features)
        data_bytes = values.nbytes * (1.5 if sparse.issparse(data.features) else 1)
        per_row = np.count_nonzero(values) / described.examples
        for name, split, learner in own:
            rows, method = plan.test_rows[name][split], plan.methods[learner]
            n_train = described.examples - len(rows)
            size = Size(
                n_train, len(rows), described.features, described.labels, int(per_row * n_train)
            )
            seconds, memory = _cost(method, size)
            cost = Cost(seconds, memory + _WORKING_COPIES * data_bytes + _WORKER_BYTES)
            key, seed = plan.keys[name, split, learner], manifest.config.seed
            trials.append(Trial(key, name, split, method, rows, seed, cost))
    return sorted(trials, key=lambda trial: -trial.cost.seconds), examples


def _cost(method: Method, size: Size) -> Cost:
    if not method.is_built_in:  # unknown, so it starts first
        return Cost(math.inf, memory=8 * (size.n_train + size.n_test) * size.n_features)
    settings = combinations(method.tune.grid if method.tune else {})
    costs = [estimate_cost(build(method, 0, setting), size) for setting in settings]
    fits = method.tune.folds if method.tune else 1
    return Cost(fits * sum(cost.seconds for cost in costs), max(cost.memory for cost in costs))
