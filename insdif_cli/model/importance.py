"""What a table's model rests on: the held-out micro F1 that it loses when a column is shuffled."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.inspection import permutation_importance

from insdif_cli.arrays import Floats, Indices, Matrix, dense, stored_values, with_values
from insdif_cli.datasets.copies.finding import copies_among, kept_together
from insdif_cli.datasets.dataset import Dataset, Examples
from insdif_cli.errors import InputError, counted
from insdif_cli.metrics.definition import measure
from insdif_cli.model import fitting, held_out
from insdif_cli.model.fitted import Fitted
from insdif_cli.progress import report_progress

_MOST_COLUMNS = 30
_MOST_LABELS = 50  # the most frequent, by which those columns are picked
_MOST_SHUFFLES = 5  # of a column in a fold. More rows need fewer.


def with_importance(fitted: Fitted, data: Dataset) -> Fitted:
    """Its own settings are fitted again on the rows of a probe, since it has seen every row."""
    if not (fitted.estimate and fitted.estimate.has_sets) or data.texts is not None:
        return fitted
    report_progress("Shuffling columns")
    try:
        found = _shuffled(fitted, data)
    except InputError as error:  # A fold has fewer rows than the whole, which may be too few.
        warnings = [*fitted.estimate.warnings, f"the columns' importance is not known: {error}"]
        return replace(fitted, estimate=replace(fitted.estimate, warnings=warnings))
    return replace(fitted, estimate=replace(fitted.estimate, shuffling=found))


def _shuffled(fitted: Fitted, data: Dataset) -> dict[str, Any]:
    examples = data.examples[held_out.probe_rows(data.n_examples, data.groups)]
    if fitted.keeps_copies_together:
        examples = kept_together(examples, copies_among(examples.inputs))
    splits = held_out.inner_splitter(held_out.FOLDS, fitted.seed)(examples)
    width = data.values.shape[1]
    columns = np.arange(width)
    if width > _MOST_COLUMNS:  # Rows that picked the columns must not judge them.
        splits = splits[-1:]
        columns = _likeliest(examples[splits[0].train])

    params = fitted.method.params | fitted.best_params
    method = fitted.method.model_copy(update={"params": params, "tune": None})
    sizes = [len(split.test) for split in splits]
    n_shuffles = min(_MOST_SHUFFLES, math.ceil(held_out.PROBE_ROWS / sum(sizes)))
    of_folds = []
    for split in splits:
        probe = fitting.fit(method, examples[split.train], fitted.seed, copy_rule="none")
        of_folds.append(_losses(probe, examples[split.test], columns, n_shuffles))
    losses = np.average(of_folds, axis=0, weights=sizes)

    names = [column.name for column in data.schema.columns or ()] or data.feature_names
    order = np.argsort(-losses, stable=True)
    n_trained = max(len(split.train) for split in splits)
    how = (
        f"Each column was shuffled among {counted(sum(sizes), 'held-out row')}. For that, the "
        f"model's settings were fitted again, on at most {n_trained:,} other rows."
    )
    if len(columns) < width:
        how += f" These are the {len(columns)} of {width:,} columns that a small forest uses most."
    return {
        "columns": [names[at] for at in columns[order]],
        "losses": losses[order].tolist(),
        "how": how,
    }


def _likeliest(examples: Examples) -> Indices:
    values = examples.inputs.values
    frequent = np.argsort(-examples.labels.getnnz(axis=0), stable=True)[:_MOST_LABELS]
    largest = np.finfo(np.float32).max  # which is the trees' type
    finite = np.clip(np.nan_to_num(stored_values(values)), -largest, largest)
    forest = ExtraTreesRegressor(20, max_depth=12, max_features=0.3, random_state=0)
    forest.fit(with_values(values, finite), np.squeeze(examples.labels[:, frequent].toarray()))
    return np.sort(np.argsort(-forest.feature_importances_, stable=True)[:_MOST_COLUMNS])


def _losses(probe: Fitted, tested: Examples, columns: Indices, n_shuffles: int) -> Floats:
    def micro_f1(_: Any, shuffled: Floats, __: Any) -> float:
        values = _with_columns(tested.inputs.values, columns, shuffled)
        outputs = probe.decided(replace(tested.inputs, values=values))
        return measure(["micro_f1"], tested.labels, *outputs, tested.observed)["micro_f1"] or 0

    picked = dense(tested.inputs.values[:, columns])
    # The scorer has the model and the labels, so scikit-learn needs neither.
    found = permutation_importance(
        DummyRegressor(), picked, None, scoring=micro_f1, n_repeats=n_shuffles, random_state=0
    )
    return found.importances_mean


def _with_columns(values: Matrix, columns: Indices, new: Floats) -> Matrix:
    places = np.arange(values.shape[1])
    places[columns] = values.shape[1] + np.arange(len(columns))
    if sparse.issparse(values):
        return sparse.hstack([values, sparse.csr_matrix(new)], "csr")[:, places].sorted_indices()
    return np.hstack([values, new]).take(places, axis=1)
