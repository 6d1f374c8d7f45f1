"""A fitted model's figures on labelled rows that are new to it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import stacked
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.hashing import feature_keys
from insdif_cli.errors import counted, listing
from insdif_cli.model import evaluation
from insdif_cli.model.evaluation import Evaluation, Scored
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.reading import Truth, truth_for
from insdif_cli.model.statuses import UNLEARNED, statuses_of
from insdif_cli.model.suspects import suspects_in


def score(fitted: Fitted, data: Dataset, metrics: Sequence[str] = ()) -> Evaluation:
    """A tag that the model does not know is a miss. Such tags come last.

    A model with no estimate has promised nothing, and these rows decide its labels' status.
    """
    truth = truth_for(fitted.label_names, data)
    tally = fitted.new_tally()
    _, scores, chosen = zip(*fitted.in_blocks(data.inputs, tally), strict=True)
    scored = Scored.with_unknown_labels(truth.labels, stacked(scores), stacked(chosen))
    names = metrics or evaluation.usual_metrics(scored.scores)
    n_known = len(fitted.label_names)
    known = scored.of_first_labels(n_known)

    def for_every_label(values: Any, of_an_unknown: Any) -> Any:
        return np.append(values, np.full(len(truth.names) - n_known, of_an_unknown))

    promised = fitted.estimate
    statuses = promised.statuses if promised else statuses_of(*known)
    promises = promised.promises if promised else np.full(n_known, np.nan)
    baseline = {}
    if fitted.frequencies is not None:
        parts = [(scored.labels, for_every_label(fitted.frequencies, 0))]
        baseline = evaluation.baseline_of(parts, names, sparse.issparse(scored.scores))

    is_calibrated = fitted.calibration is not None
    figures = evaluation.figures_of(scored, names, is_calibrated, units=data.groups)
    figures["aucs"][n_known:] = np.nan
    rows = np.arange(data.n_examples)
    return Evaluation(
        truth.names,
        **figures,
        baseline=baseline,
        thresholds=for_every_label(evaluation.shown_thresholds(fitted.thresholds, n_known), np.nan),
        statuses=for_every_label(statuses, UNLEARNED),
        promises=for_every_label(promises, np.nan),
        suspect_cells=suspects_in(known, rows, statuses != UNLEARNED, is_calibrated),
        precision=promised.precision if promised else None,
        follows_statuses=promised.follows_statuses if promised else False,
        warnings=[*_of_unknown(truth, n_known), *_of_seen_rows(fitted, data), *tally.warnings()],
    )


def _of_unknown(truth: Truth, n_known: int) -> Iterator[str]:
    if unknown := truth.names[n_known:]:
        n_rows = np.count_nonzero(truth.labels[:, n_known:].getnnz(axis=1))
        yield (
            f"{counted(int(n_rows), 'row')} with {counted(len(unknown), 'tag')} that the model "
            f"does not know, and so misses: {listing(unknown)}."
        )


def _of_seen_rows(fitted: Fitted, data: Dataset) -> Iterator[str]:
    keys = feature_keys(fitted.features.categories.encode(data.inputs), data.texts)
    if fitted.training_keys is None:
        yield "this model does not record its training rows, so some of these may be among them."
    elif seen := int(np.isin(keys, fitted.training_keys).sum()):
        yield (
            f"{seen:,} of these {len(keys):,} rows were among the training rows, so the figures "
            "are better than they would be on new ones."
        )
