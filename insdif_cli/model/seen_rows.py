"""Knowing a model's training rows again, from hashes alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from insdif_cli.arrays import Bools
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.copies import tables, texts
from insdif_cli.datasets.copies.sets import is_stock, numbered_by_first_row
from insdif_cli.datasets.hashing import feature_keys
from insdif_cli.model.fitted import Fitted


def with_keys(fitted: Fitted, inputs: Inputs) -> Fitted:
    """Stock phrases and profiles that recur by nature have no copies, as new rows have them too."""
    exact = _exact_keys(fitted, inputs)
    fitted = replace(fitted, training_keys=np.unique(exact))
    if not fitted.keeps_copies_together:
        return fitted
    if inputs.texts is None:
        keys = exact[tables.would_be_copies(inputs.values, tables.equal_rows(inputs.values))]
    else:
        keys = texts.keys_of(inputs.texts)
        keys = keys[~is_stock(numbered_by_first_row(keys)) & (inputs.texts != "")]
    return replace(fitted, copy_keys=np.unique(keys))


def equal_and_copied(fitted: Fitted, inputs: Inputs) -> tuple[Bools, Bools]:
    """Return which rows equal a training row, and which are a copy of one."""
    exact = _exact_keys(fitted, inputs)
    loose = exact if inputs.texts is None else texts.keys_of(inputs.texts)
    return _among(exact, fitted.training_keys), _among(loose, fitted.copy_keys)


def _exact_keys(fitted: Fitted, inputs: Inputs) -> Any:
    return feature_keys(fitted.features.categories.encode(inputs), inputs.texts)


def _among(keys: Any, known: Any) -> Bools:
    return np.zeros(len(keys), bool) if known is None else np.isin(keys, known)
