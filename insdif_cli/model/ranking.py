"""Running a selector, built in or a user's, to rank the features."""

from typing import Any, NamedTuple

import numpy as np

from insdif_cli.arrays import Indices, Labels, Matrix, n_kept
from insdif_cli.errors import InputError, suggest
from insdif_cli.model.build import factory_of, made
from insdif_cli.model.external import input_for
from insdif_cli.model.settings import SELECTORS, Select, is_nested
from insdif_cli.named_code import imported, loaded

_SCIKIT_LEARNS = "sklearn.feature_selection"


class Ranking(NamedTuple):
    order: Indices  # the best features first. It may stop before the last.
    n_features: int
    facts: dict[str, Any] = {}  # what a run records of the selector's fit

    def reaches(self, keep: float) -> bool:
        return n_kept(keep, self.n_features) <= len(self.order)


def selector_for(select: Select, seed: int, count: int) -> Any:
    """One that takes `keep` is told how many features are wanted, so that it can stop there."""
    given = _class_of(select.use)
    _, known = factory_of("", given)
    for name in select.params:
        if name == "keep":
            raise InputError("keep stands beside a selector's `use`, and not in its `params`.")
        if name not in known and "**" not in known:
            raise InputError(f"{select.name} has no parameter {name!r}. {suggest(name, known)}")
    params = select.params | ({"keep": count} if "keep" in known else {})
    if "score_func" in params:
        params["score_func"] = _function_named(params["score_func"])
    selector = made("", given, seed, **params)
    if not hasattr(selector, "fit"):
        raise InputError(f"The selector {select.name} needs fit(X, Y).")
    return selector


def _function_named(value: Any) -> Any:
    """scikit-learn's selectors take a function, which a config can only name."""
    if is_nested(value):
        return _class_of(value["use"])
    if not isinstance(value, str):
        return value
    module, _, name = value.rpartition(":")
    if module not in ("", _SCIKIT_LEARNS):
        raise InputError(f'For a function of your own, write score_func: {{use: "{value}"}}.')
    return imported(f"{_SCIKIT_LEARNS}:{name}")


def rank(select: Select, features: Matrix, labels: Labels, seed: int, count: int) -> Ranking:
    selector = selector_for(select, seed, count)
    selector.fit(input_for(selector, features), labels.toarray().astype(int))
    order = _order_of(selector, select.name, features.shape[1])
    if len(order) < count:
        raise InputError(f"{select.name} ranked {len(order)} features, and {count} are to be kept.")
    return Ranking(order, features.shape[1])


def _class_of(use: Any) -> Any:
    if not isinstance(use, str):
        return use
    if ":" in use:
        return loaded(use)[0]
    # On demand, since scikit-learn's selectors are slow to import.
    from insdif_cli.selectors import base, information, rfs

    return {**vars(base), **vars(information), **vars(rfs)}[SELECTORS[use]]


def _order_of(selector: Any, name: str, width: int) -> Indices:
    if getattr(selector, "order_", None) is not None:
        order = np.asarray(selector.order_)
        is_numbers = order.ndim == 1 and order.dtype.kind in "iu"
        if not is_numbers or np.isin(np.arange(width), order).sum() != len(order):
            raise InputError(
                f"{name}'s order_ must list features by their numbers, from 0 to {width - 1}, "
                "each at most once."
            )
        return order.astype(np.intp)
    if getattr(selector, "scores_", None) is None:
        raise InputError(f"{name} must set order_ or scores_ in its fit.")
    scores = np.squeeze(np.asarray(selector.scores_, float)).reshape(-1)
    if np.size(selector.scores_) != width:
        raise InputError(f"{name}'s scores_ must be a number for each of {width} features.")
    if np.isnan(scores).all():
        raise InputError(f"{name}'s scores_ are all NaN, so they give no order.")
    return np.argsort(-scores, stable=True)  # NaN, as of a constant feature, sorts last
