"""The choice among a grid's parameters, by inner folds of the training rows."""

from collections.abc import Callable
from functools import partial

from scipy import sparse

from insdif_cli.arrays import Outputs, Split
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.splits import Splitter
from insdif_cli.errors import InputError
from insdif_cli.learners._core.out_of_fold import on_each_fold
from insdif_cli.metrics.definition import measure
from insdif_cli.model.settings import Params, Tune, combinations


def best_params(
    tune: Tune,
    examples: Examples,
    splitter: Splitter,
    fit_and_apply: Callable[[Params, Split], Outputs],
) -> Params:
    """Return the first of the grid's combinations with the best mean over the folds."""
    splits = splitter(examples)
    metric = tune.load_metric()

    def merit(params: Params) -> float:
        total = 0.0
        for rows, outputs in on_each_fold(partial(fit_and_apply, params), splits):
            known = None if examples.observed is None else examples.observed[rows]
            found = measure({tune.metric: metric}, examples.labels[rows], *outputs, known)
            value = found[tune.metric]
            if value is None:
                is_partial = sparse.issparse(outputs[0])
                advice = "by a metric such as ndcg_at_5" if is_partial else "with fewer folds"
                raise InputError(f"An inner fold has no {tune.metric}. Tune {advice}.")
            total += metric.sign * value
        return total

    return max(combinations(tune.grid), key=merit)
