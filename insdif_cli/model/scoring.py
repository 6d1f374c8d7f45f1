"""A fitted model's figures on labelled rows that are new to it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Bools, Indices, stacked
from insdif_cli.datasets.copies.finding import Repeats, copies_among, kept_together, units_of
from insdif_cli.datasets.dataset import Dataset, rows_of, tested_part
from insdif_cli.errors import InputError, counted, listing
from insdif_cli.metrics.outputs import Sets
from insdif_cli.model import evaluation, matching, seen_rows
from insdif_cli.model.difference import Difference, Side
from insdif_cli.model.evaluation import Evaluation, Scored
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.matching import Truth, truth_for
from insdif_cli.model.statuses import UNLEARNED, statuses_of
from insdif_cli.model.suspects import suspects_in

_LEAST_UNITS = 5


def score_test_part(fitted: Fitted, whole: Dataset, keeps_copies: bool) -> Evaluation:
    """With the training rows at hand, altered copies of them are found too."""
    is_near_copy = None
    if fitted.keeps_copies_together and not keeps_copies:
        training, tested = np.split(Repeats.among(whole.inputs).copies, [whole.n_train or 0])
        is_near_copy = np.isin(tested, training)
    return score(fitted, tested_part(whole), (), keeps_copies, is_near_copy)


def score(
    fitted: Fitted,
    data: Dataset,
    metrics: Sequence[str],
    keeps_copies: bool,
    is_near_copy: Bools | None = None,
) -> Evaluation:
    """Leave out the copies of training rows, unless they are to be kept or no new row is left."""
    is_seen, is_copy = seen_rows.equal_and_copied(fitted, data.inputs)
    if is_near_copy is not None:
        is_copy |= is_near_copy
    # The training file itself has its stock phrases too, and those alone would say nothing.
    is_trained_on = bool((is_copy | is_seen).all() and is_copy.mean() > 0.5)
    rows = np.arange(data.n_examples)
    warnings = []
    if is_trained_on:
        warnings.append(
            f"all {len(rows):,} rows are training rows or copies of them, so the figures say "
            "nothing of new ones."
        )
    else:
        if is_copy.any() and not keeps_copies:
            warnings.append(
                f"left out {is_copy.sum():,} of the {len(rows):,} rows, as copies of training rows."
            )
            rows = rows[~is_copy]
            data = rows_of(data, rows)
        warnings += _of_seen_rows(fitted, is_seen[rows])
    result, _ = _scored(fitted, data, rows, metrics)
    return replace(result, is_trained_on=is_trained_on, warnings=warnings + result.warnings)


def score_against(
    models: Sequence[Fitted], readings: Sequence[Dataset], metrics: Sequence[str]
) -> Evaluation:
    """Score a new model and an old one, each on its own reading of the same rows."""
    pairs = list(zip(models, readings, strict=True))
    rows, warnings = _new_to_both(pairs)
    pairs = [(fitted, rows_of(data, rows)) for fitted, data in pairs]
    found = [_scored(fitted, data, rows, metrics) for fitted, data in pairs]
    if any(scored.chosen is None for _, scored in found):
        raise InputError("A model that only ranks the labels has no micro F1. Give it a threshold.")

    (new, _), (old, _) = found
    names, of_old = matching.united(*(fitted.label_names for fitted in models))
    truth = truth_for(names, pairs[0][1])
    places = range(len(models[0].label_names)), of_old
    sides = []
    for fitted, (result, scored), its_places in zip(models, found, places, strict=True):
        moving = sparse.eye(len(truth.names), format="csr")[its_places]
        count = len(its_places)
        chosen = sparse.csr_matrix(scored.chosen[:, :count]) @ moving > 0
        is_applied = np.isfinite(
            np.zeros(count) if fitted.thresholds is None else fitted.thresholds
        )
        sets = Sets(truth.labels, chosen, truth.observed)
        sides.append(Side(result, sets, can_apply=is_applied @ moving > 0))
    difference = Difference.of(sides[0], sides[1], truth.names, _units_in([d for _, d in pairs]))
    warnings += new.warnings
    warnings += (f"of the old model: {text}" for text in old.warnings if text not in new.warnings)
    return replace(new, difference=difference, warnings=warnings)


def _new_to_both(pairs: list[tuple[Fitted, Dataset]]) -> tuple[Indices, list[str]]:
    """Return the rows that neither was trained on, and the warnings on that."""
    count = pairs[0][1].n_examples
    if pairs[1][1].n_examples != count:
        raise InputError("The two models read other rows from the file, so they cannot be paired.")
    is_seen = np.zeros(count, bool)
    warnings = []
    for which, (fitted, data) in zip(("new", "old"), pairs, strict=True):
        is_seen |= np.logical_or(*seen_rows.equal_and_copied(fitted, data.inputs))
        if fitted.training_keys is None:
            warnings.append(
                f"the {which} model does not record its training rows, so some of these may be "
                "among them, which would flatter it."
            )
    rows = np.flatnonzero(~is_seen)
    if len(rows) < evaluation.LEAST_ROWS:
        raise InputError(
            f"A comparison takes {evaluation.LEAST_ROWS} rows that neither model was trained on, "
            f"and of these {count:,} there are {len(rows)}. Hold some tagged rows back from both."
        )
    if is_seen.any():
        warnings.append(
            f"left out {is_seen.sum():,} of the {count:,} rows, as training rows of either model, "
            "or copies of them."
        )
    return rows, warnings


def _units_in(readings: list[Dataset]) -> Indices:
    """Number the sets of rows that are of one group, or are copies of each other."""
    data = next((each for each in readings if each.groups is not None), readings[0])
    units = units_of(kept_together(data.examples, copies_among(data.inputs)))
    numbers = np.arange(data.n_examples) if units is None else np.unique_inverse(units)[1]
    if numbers.max() + 1 < _LEAST_UNITS:
        raise InputError(
            f"A comparison takes {_LEAST_UNITS} groups of rows, or sets of copies, and these rows "
            f"make {numbers.max() + 1}."
        )
    return numbers


def _scored(
    fitted: Fitted, data: Dataset, rows: Indices, metrics: Sequence[str]
) -> tuple[Evaluation, Scored]:
    """A tag that the model does not know is a miss. Such tags come last.

    A model with no estimate has promised nothing, and these rows decide its labels' status.
    """
    truth = truth_for(fitted.label_names, data)
    tally = fitted.new_tally()
    _, scores, chosen = zip(*fitted.in_blocks(data.inputs, tally), strict=True)
    scored = Scored.with_new_labels(truth.labels, stacked(scores), stacked(chosen), truth.observed)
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
        parts = [(scored.labels, scored.observed, for_every_label(fitted.frequencies, 0))]
        baseline = evaluation.baseline_of(parts, names, sparse.issparse(scored.scores))

    is_calibrated = fitted.calibration is not None
    figures = evaluation.figures_of(scored, names, is_calibrated, units=data.groups)
    figures["aucs"][n_known:] = np.nan
    result = Evaluation(
        truth.names,
        **figures,
        baseline=baseline,
        thresholds=for_every_label(evaluation.shown_thresholds(fitted.thresholds, n_known), np.nan),
        statuses=for_every_label(statuses, UNLEARNED),
        promises=for_every_label(promises, np.nan),
        suspect_cells=suspects_in(known, rows, statuses != UNLEARNED, is_calibrated),
        precision=promised.precision if promised else None,
        follows_statuses=promised.follows_statuses if promised else False,
        warnings=[*_of_unknown(truth, n_known), *tally.warnings()],
    )
    return result, scored


def _of_unknown(truth: Truth, n_known: int) -> Iterator[str]:
    if unknown := truth.names[n_known:]:
        n_rows = np.count_nonzero(truth.labels[:, n_known:].getnnz(axis=1))
        yield (
            f"{counted(int(n_rows), 'row')} with {counted(len(unknown), 'tag')} that the model "
            f"does not know, and so misses: {listing(unknown)}."
        )


def _of_seen_rows(fitted: Fitted, is_seen: Bools) -> Iterator[str]:
    if fitted.training_keys is None:
        yield "this model does not record its training rows, so some of these may be among them."
    elif seen := int(is_seen.sum()):
        yield (
            f"{seen:,} of these {len(is_seen):,} rows were among the training rows, so the figures "
            "are better than they would be on new ones."
        )
