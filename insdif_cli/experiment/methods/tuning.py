"""Grids of settings, and the choice among them."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import TYPE_CHECKING, Any

from insdif_cli.arrays import Indices
from insdif_cli.datasets.dataset import Inputs
from insdif_cli.errors import InputError
from insdif_cli.experiment.outcome import Examples, Outputs
from insdif_cli.metrics.definition import measure, metric_named

if TYPE_CHECKING:
    from insdif_cli.experiment.config.schema import Tune

Setting = dict[str, Any]
_MAX_COMBINATIONS = 10_000


def is_nested(value: Any) -> bool:
    """Whether a parameter's value stands for an estimator: {use: ..., params: ...}."""
    return isinstance(value, dict) and "use" in value and value.keys() <= {"use", "params"}


def combinations(grid: dict[str, list[Any]]) -> Iterator[Setting]:
    if math.prod(map(len, grid.values())) > _MAX_COMBINATIONS:
        raise InputError(f"its grid has more than the limit of {_MAX_COMBINATIONS:,} settings.")
    return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))


def best_setting(
    tune: "Tune",
    train: Examples,
    inner_folds: list[Indices],
    fit: Callable[[Setting, Examples, Inputs], Outputs],
) -> Setting:
    """The first setting with the best mean over inner folds of the training split."""

    def merit(setting: Setting) -> float:
        total = 0.0
        for inner, held_out in map(train.split, inner_folds):
            outputs = fit(setting, inner, held_out.features)
            value = measure([tune.metric], held_out.labels, *outputs)[tune.metric]
            if value is None:
                raise InputError(f"An inner fold has no {tune.metric}. Tune with fewer folds.")
            total += metric_named(tune.metric).sign * value
        return total

    return max(combinations(tune.grid), key=merit)
