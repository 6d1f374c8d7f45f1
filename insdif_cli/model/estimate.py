"""A model's quality, as estimated from its training rows alone."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Indices, Split, stacked
from insdif_cli.datasets.copies.finding import n_with_a_copy, units_of
from insdif_cli.datasets.dataset import Examples, time_span
from insdif_cli.datasets.splits import k_folds
from insdif_cli.errors import InputError
from insdif_cli.metrics.outputs import n_known
from insdif_cli.model import evaluation
from insdif_cli.model.calibration import Calibration
from insdif_cli.model.decision import (
    RULES,
    decide,
    for_applied_labels,
    is_one_label_worth_forcing,
    safe_precision,
    threshold_for,
    thresholds_by_rule,
)
from insdif_cli.model.evaluation import LEAST_ROWS, Evaluation, Scored
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.held_out import HeldOut
from insdif_cli.model.settings import MethodSettings
from insdif_cli.model.statuses import APPLIED, UNLEARNED, statuses_of
from insdif_cli.model.suspects import suspects_in

_LEAST_DISTINCT = 10  # of the rows that an estimate is measured on, once copies count as one
_PARTS = 4  # of the held-out rows. Each is decided by thresholds from the others.


def with_decision(fitted: Fitted, held: Scored, may_force: bool) -> Fitted:
    """Add any calibration, each rule's thresholds, and whether it forces a label on every row."""
    calibration, (labels, scores, _, observed) = _calibrated(fitted, held)
    found = thresholds_by_rule(labels, scores, fitted.method.precision, observed)
    pools_rare = [fitted.method.is_auto and rule < len(RULES) for rule in range(len(found))]
    by_rule = [
        for_applied_labels(labels, scores, thresholds, observed, pools)
        for thresholds, pools in zip(found, pools_rare, strict=True)
    ]
    forces = None
    if may_force:
        forces = np.array(
            [is_one_label_worth_forcing(labels, scores, t, observed) for t in by_rule]
        )
    return replace(
        fitted,
        calibration=calibration,
        thresholds_by_rule=np.array(by_rule),
        min_labels_by_rule=forces,
    )


def _calibrated(fitted: Fitted, held: Scored) -> tuple[Calibration | None, Scored]:
    labels, scores, _, observed = held
    if not scores.size:
        raise InputError("No held-out row got a score, so there are too few rows with a label.")
    if not fitted.method.calibrate:
        return None, held
    by_label = getattr(fitted.learner, "_calibrates_by_label", False)
    calibration = Calibration.fit(labels, scores, by_label, observed)
    return calibration, held._replace(scores=calibration.transform(scores))


def with_estimate(
    fitted: Fitted, examples: Examples, held: HeldOut, label_names: list[str]
) -> Fitted:
    """Add the estimate, or else the reason why there is none."""
    tested = examples[held.rows]
    parts = _parts(tested, held, fitted.seed)
    rows = np.concatenate([part.test for part in parts]) if parts else np.arange(len(tested))
    measured = tested[rows]
    if obstacle := _obstacle(measured, bool(parts)):
        return replace(fitted, no_estimate=f"There is no estimate: {obstacle}.")

    # The metrics, and each label's figures and status, all come from these decisions.
    method = fitted.method
    everything = held.scored
    decided = [_decided(fitted, everything, tested, part) for part in parts]
    scored = Scored(*map(stacked, zip(*decided, strict=True)))
    names = evaluation.usual_metrics(everything.scores)
    figures = evaluation.figures_of(scored, names, bool(method.calibrate), units_of(measured))
    is_applied = None
    if method.chooses_threshold and fitted.thresholds is not None:
        is_applied = np.isfinite(fitted.thresholds)
    statuses = statuses_of(*scored, is_applied, _pools_rare(method))

    right, _, chosen = figures["counts"]
    promises = method.precision or safe_precision(right, chosen)
    estimate = Evaluation(
        label_names,
        **figures,
        baseline=_baseline(examples, [everything.of_rows(part.test) for part in parts]),
        thresholds=evaluation.shown_thresholds(fitted.thresholds, len(label_names)),
        statuses=statuses,
        promises=np.where(np.isin(statuses, APPLIED), promises, np.nan),
        suspect_cells=suspects_in(everything, held.rows, statuses != UNLEARNED, False),
        precision=method.precision,
        follows_statuses=method.chooses_threshold,
        how=_how(method, examples, held, held.rows[rows]),
    )
    return replace(fitted, estimate=estimate)


def _parts(tested: Examples, held: HeldOut, seed: int) -> list[Split]:
    """Return splits of the held-out rows. With times, one tests on the newest stretch."""
    count = len(tested)
    if tested.times is not None and held.splits[1:]:
        return [Split(np.arange(count - len(held.splits[-1].test), count), count)]
    units = units_of(tested)
    n_units = count if units is None else len(np.unique(units))
    return k_folds(min(_PARTS, n_units), seed)(tested) if n_units > 1 else []


def _obstacle(measured: Examples, can_be_divided: bool) -> str | None:
    count = len(measured)
    if count < LEAST_ROWS:
        which = "could be held out"
        if measured.times is not None:
            which = "of the newest could be held out"
        if measured.groups is not None:
            which += " in whole groups"
        return f"that takes {LEAST_ROWS} rows, and only {count} {which}"
    n_distinct = count if measured.copies is None else len(np.unique(measured.copies))
    if n_distinct < _LEAST_DISTINCT:
        return f"that takes {_LEAST_DISTINCT} distinct rows, and the held-out ones are {n_distinct}"
    return None if can_be_divided else "the rows that could be held out are all of one group"


def _decided(fitted: Fitted, everything: Scored, tested: Examples, part: Split) -> Scored:
    """Decide a part's labels by the other rows alone, which also say what labels to apply."""
    method = fitted.method
    labels, scores, chosen, observed = everything.of_rows(part.test)
    inputs = tested.inputs[part.test]
    skipped = fitted.skipped_rows(inputs)
    thresholds = fitted.thresholds
    if method.calibrate or method.chooses_threshold:
        calibration, others = _calibrated(fitted, everything.of_rows(part.train))
        scores = calibration.transform(scores) if calibration else scores
    if method.chooses_threshold and fitted.thresholds is not None:
        truth, of_others, _, known = others
        by_rule = thresholds_by_rule(truth, of_others, method.precision, known)
        found = np.asarray(threshold_for(method.threshold, by_rule))
        thresholds = for_applied_labels(truth, of_others, found, known, _pools_rare(method))
    outputs = decide((scores, chosen), thresholds, skipped, fitted.bounds_for(inputs))
    return Scored(labels, *outputs, observed)


def _pools_rare(method: MethodSettings) -> bool:
    return method.is_auto and not method.precision


def _baseline(examples: Examples, parts: list[Scored]) -> dict[str, float | None]:
    """Each part is scored by the frequencies of the labels in the other rows."""
    n_true = examples.labels.getnnz(axis=0)
    n_rows = n_known(examples.labels, examples.observed, axis=0)
    by_frequency = []
    for labels, _, _, observed in parts:
        n_others = np.maximum(n_rows - n_known(labels, observed, axis=0), 1)
        by_frequency.append((labels, observed, (n_true - labels.getnnz(axis=0)) / n_others))
    scores = parts[0].scores
    return evaluation.baseline_of(
        by_frequency, evaluation.usual_metrics(scores), sparse.issparse(scores)
    )


def _how(method: MethodSettings, examples: Examples, held: HeldOut, rows: Indices) -> str:
    if examples.times is not None:
        span = time_span(examples.times[rows])
        sentences = [
            f"These figures are from {len(rows):,} of the newest rows ({span}), as scored by "
            "a model that was trained only on older ones."
        ]
    else:
        way = f", in {len(held.splits)} folds" if held.splits else ""
        which = "the" if len(rows) == len(examples) else "a sample of"
        sentences = [
            f"Each of {which} {len(rows):,} training rows was scored by a model that was trained "
            f"without it{way}."
        ]
    if method.calibrate or method.chooses_threshold:
        sentences.append("Thresholds and calibration were chosen on other rows than they decided.")
    if examples.groups is not None:
        sentences.append("Rows of one group were held out together.")
    if count := n_with_a_copy(examples.copies):
        sentences.append(
            f"{count:,} of the {len(examples):,} rows have a copy, and none was scored by a model "
            "that was trained on its copy."
        )
        if examples.inputs.texts is None:
            sentences.append("Each set of copies counts once.")
    if examples.times is None:
        sentences.append(
            "If your tags change over time, give time_column for a figure that allows for that."
        )
    if method.tune:
        sentences.append(
            "The parameters were tuned on these rows too, which flatters them a little."
        )
    return " ".join(sentences)
