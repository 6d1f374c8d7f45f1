"""A model's quality: estimated from its training rows alone, or measured on new ones."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Labels, Matrix, Split, stacked
from insdif_cli.datasets.dataset import Examples, time_span
from insdif_cli.datasets.splits import k_folds
from insdif_cli.errors import InputError
from insdif_cli.model import evaluation
from insdif_cli.model.calibration import Calibration
from insdif_cli.model.decision import decide, safe_precision, threshold_for, thresholds_by_rule
from insdif_cli.model.evaluation import AUTOMATIC, UNLEARNED, Evaluation, Scored
from insdif_cli.model.held_out import HeldOut
from insdif_cli.model.settings import MethodSettings
from insdif_cli.model.suspects import suspects_in

if TYPE_CHECKING:
    from insdif_cli.model.model import Model

_PARTS = 4  # of the held-out rows. Each is decided by thresholds from the others.


def fit_decision(
    method: MethodSettings, labels: Labels, scores: Matrix
) -> tuple[Calibration | None, Floats]:
    """Return any calibration, and each rule's thresholds for the scores that it gives."""
    if not scores.size:
        raise InputError("No held-out row got a score, so there are too few rows with a label.")
    calibration = Calibration.fit(labels, scores) if method.calibrate else None
    scores = calibration.transform(scores) if calibration else scores
    return calibration, thresholds_by_rule(labels, scores, method.precision)


def estimate(
    method: MethodSettings,
    examples: Examples,
    held: HeldOut,
    thresholds: Floats | None,
    label_names: list[str],
    seed: int,
) -> Evaluation | None:
    """`thresholds` are the model's own. Return None if the rows are too few to be divided."""
    everything = Scored(examples.labels[held.rows], held.scores, held.chosen)
    if not (parts := _parts(examples, held, seed)):
        return None
    decided = zip(*(_decided(method, everything, part) for part in parts), strict=True)
    names = evaluation.usual_metrics(held.scores)
    figures = evaluation.figures_of(Scored(*map(stacked, decided)), names, bool(method.calibrate))
    totals = examples.labels.getnnz(axis=0)
    tested = [everything.labels[part.test] for part in parts]
    by_frequency = [
        (each, (totals - each.getnnz(axis=0)) / (len(examples) - each.shape[0])) for each in tested
    ]
    statuses = evaluation.statuses_of(everything, thresholds, method.precision)
    right, _, chosen = figures["counts"]
    promises = method.precision or safe_precision(right, chosen)
    return Evaluation(
        label_names,
        **figures,
        baseline=evaluation.baseline_of(by_frequency, names, sparse.issparse(held.scores)),
        thresholds=evaluation.shown_thresholds(thresholds, len(label_names)),
        statuses=statuses,
        promises=np.where(statuses == AUTOMATIC, promises, np.nan),
        suspect_cells=suspects_in(everything, held.rows, statuses != UNLEARNED, False),
        precision=method.precision,
        how=_how(method, examples, held, parts),
    )


def on_new_rows(
    model: "Model", scored: Scored, names: list[str], warnings: list[str]
) -> Evaluation:
    """A model with no estimate has promised nothing, and these rows decide its labels' status."""
    n_labels = len(model.label_names)
    is_calibrated = model.calibration_ is not None
    if promised := model.validation:
        statuses, promises = promised.statuses, promised.promises
    else:
        statuses = evaluation.statuses_of(scored, model.thresholds_, None)
        promises = np.full(n_labels, np.nan)
    is_sparse = sparse.issparse(scored.scores)
    baseline = {}
    if model.frequencies_ is not None:
        baseline = evaluation.baseline_of([(scored.labels, model.frequencies_)], names, is_sparse)
    rows = np.arange(scored.labels.shape[0])
    return Evaluation(
        model.label_names,
        **evaluation.figures_of(scored, names, is_calibrated),
        baseline=baseline,
        thresholds=evaluation.shown_thresholds(model.thresholds_, n_labels),
        statuses=statuses,
        promises=promises,
        suspect_cells=suspects_in(scored, rows, statuses != UNLEARNED, is_calibrated),
        precision=promised.precision if promised else None,
        warnings=warnings,
    )


def _parts(examples: Examples, held: HeldOut, seed: int) -> list[Split]:
    """Return splits of the held-out rows. With times, one tests on the newest stretch."""
    count = len(held.rows)
    if examples.times is not None and held.splits[1:]:
        return [Split(np.arange(count - len(held.splits[-1].test), count), count)]
    n_groups = count if examples.groups is None else len(np.unique(examples.groups[held.rows]))
    return k_folds(min(_PARTS, n_groups), seed)(examples[held.rows]) if n_groups > 1 else []


def _decided(method: MethodSettings, everything: Scored, part: Split) -> Scored:
    labels, scores, chosen = everything.of_rows(part.test)
    calibration = by_rule = None
    if method.calibrate or method.chooses_threshold:
        others = everything.of_rows(part.train)
        calibration, by_rule = fit_decision(method, others.labels, others.scores)
    scores = calibration.transform(scores) if calibration else scores
    return Scored(labels, *decide((scores, chosen), threshold_for(method.threshold, by_rule)))


def _how(method: MethodSettings, examples: Examples, held: HeldOut, parts: list[Split]) -> str:
    rows = held.rows[np.concatenate([part.test for part in parts])]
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
            f"without it{way}.",
            "If your tags change over time, give time_column for a figure that allows for that.",
        ]
    if examples.groups is not None:
        sentences.insert(1, "Copies of a text, and rows of one group, were held out together.")
    if method.calibrate or method.chooses_threshold:
        sentences.insert(
            1, "Thresholds and calibration were chosen on other rows than they decided."
        )
    if method.tune:
        sentences.append(
            "The parameters were tuned on these rows too, which flatters them a little."
        )
    return " ".join(sentences)
