"""How good a model is on some rows: as a whole, label by label, and cell by cell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from insdif_cli.arrays import Bools, Floats, Indices, Labels, stacked
from insdif_cli.files import any_strings
from insdif_cli.metrics.curves import each_auc
from insdif_cli.metrics.definition import OF_THE_TOP, measure, metric_named
from insdif_cli.metrics.outputs import Scores, Sets

if TYPE_CHECKING:
    from insdif_cli.model.difference import Difference

_USUAL = (
    "micro_f1",
    "macro_f1",
    "hamming_loss",
    "average_precision",
    "ranking_loss",
    "precision_at_1",
)
_USUAL_OF_SPARSE = ("micro_f1", "macro_f1", *OF_THE_TOP)
OVER_LABELS = ("macro_f1", "macro_precision", "macro_recall")
LEAST_ROWS = 20  # that an estimate is measured on
_FALLEN = 0.05  # the chance of so low a precision, had the promise held
_SCORED_BY_FREQUENCY = 50  # labels, beside a model with sparse scores
_POINTS = 100  # of a curve


class Scored(NamedTuple):
    labels: Labels
    scores: Any  # these two as in `Outputs`
    chosen: Any
    observed: Bools | None = None

    def of_rows(self, rows: Indices) -> "Scored":
        return Scored(*(None if part is None else part[rows] for part in self))

    def of_first_labels(self, count: int) -> "Scored":
        return Scored(*(None if part is None else part[:, :count] for part in self))

    @classmethod
    def with_new_labels(
        cls, labels: Labels, scores: Any, chosen: Any, observed: Bools | None
    ) -> "Scored":
        """The labels past the model's own rank last, and are never chosen."""
        shape = labels.shape
        if sparse.issparse(scores):
            wide = None if chosen is None else _widened(chosen, shape)
            return cls(labels, _widened(scores, shape), wide, observed)
        more = (0, 0), (0, shape[1] - (chosen if scores is None else scores).shape[1])
        if scores is not None:
            lowest = np.nextafter(scores.min(), -np.inf)
            scores = np.pad(scores, more, constant_values=lowest)
        return cls(labels, scores, None if chosen is None else np.pad(chosen, more), observed)


def _widened(matrix: sparse.csr_matrix, shape: tuple[int, int]) -> sparse.csr_matrix:
    return sparse.csr_matrix((matrix.data, matrix.indices, matrix.indptr), shape)


class Context(NamedTuple):
    """What a report says beside the figures. It may hold texts, so no model keeps it."""

    title: str = ""
    facts: Sequence[tuple[str, str]] = ()
    rows: dict[int, tuple[str, str]] = {}  # each suspect's place in its file, and its text
    on_test_part: "Evaluation | None" = None  # to stand beside an estimate
    umask: int = 0  # the permission bits that a page of the data and the model may not have
    rule: Any = None  # the model's threshold
    strongest_words: dict[str, list[str]] = {}  # by label


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How good a model is on labelled rows.

    Example:
        >>> from insdif_cli import evaluate, train
        >>> result = evaluate(train("yeast", learner="prior"), "yeast")
        >>> round(result.metrics["hamming_loss"], 2)
        0.23

    Attributes:
        metrics: each metric's value by its name. It is None where the metric is undefined.
        baseline: the same for the training labels' frequencies alone. Older models have none.
        micro_f1_interval: the ends of a 95% interval around the micro F1. Older models have None.
        per_label: a frame with a row for each label: label, support, precision, recall, f1, auc,
            threshold (NaN if it has none) and status (automatic, frequent, rare, suggest or
            unlearned). Labels that have fallen below their promise come first, then the worst F1.
            A precision is NaN if the label was never applied, and a recall if no row has it.
        suspects: a frame of the labels that are most likely wrong or missing, the likeliest
            first: row (from 0), label, given and probability.
        importance: a frame of column and loss, the greatest first: how far the held-out micro F1
            falls when that column is shuffled. Only the estimate for a table with no text has one,
            and only if it was trained with a report. Otherwise it is None.
        difference: how it differs from the model that `against` named, or None.
        warnings: what may make those figures mislead.
    """

    label_names: list[str]
    n_examples: int
    n_unscored: int  # true labels that sparse scores leave out
    metrics: dict[str, float | None]
    baseline: dict[str, float | None]
    edges: dict[str, int | None]  # how often each rule for an edge case applied
    counts: Indices  # of the right, the true and the chosen, 3 x labels
    aucs: Floats
    thresholds: Floats
    statuses: Any
    promises: Floats  # the precision to expect of each label on new rows, or NaN
    suspect_cells: Floats  # a row for each: its row, its label, whether given, its probability
    curve: Floats  # recall and precision, 2 x points
    reliability: Floats  # of calibrated scores: mean, observed share and count, 3 x bins
    has_sets: bool
    n_known: Indices | None = None  # of each label's rows, if some are unknown
    totals: Indices | None = None  # of the right, the true and the chosen behind `metrics`
    micro_f1_interval: list[float] | None = None
    precision: float | None = None  # that was asked for
    follows_statuses: bool = False  # whether only automatic and frequent labels are applied
    how: str = ""  # an estimate was obtained. It is empty for new rows.
    is_trained_on: bool = False  # whether these are all training rows, or copies of them
    shuffling: dict[str, Any] | None = None  # the `columns`, their `losses`, and `how`
    difference: "Difference | None" = None
    warnings: list[str] = field(default_factory=list)
    context: Context = Context()

    @cached_property
    @any_strings()
    def per_label(self) -> pd.DataFrame:
        right, true, chosen = self.counts
        known = 1.0 if self.has_sets else np.nan
        columns = {
            "label": self.label_names,
            "support": true,
            "precision": known * right / np.where(chosen > 0, chosen, np.nan),
            "recall": known * right / np.where(true > 0, true, np.nan),
            "f1": known * 2 * right / np.where(true + chosen > 0, true + chosen, np.nan),
            "auc": self.aucs,
            "threshold": self.thresholds,
            "status": self.statuses.tolist(),
        }
        return pd.DataFrame(columns).iloc[self.order].reset_index(drop=True)

    @cached_property
    @any_strings()
    def suspects(self) -> pd.DataFrame:
        rows, labels, given, probabilities = self.suspect_cells.T
        columns = {
            "row": rows.astype(int),
            "label": [self.label_names[at] for at in labels.astype(int)],
            "given": given.astype(bool),
            "probability": probabilities,
        }
        return pd.DataFrame(columns)

    @cached_property
    @any_strings()
    def importance(self) -> pd.DataFrame | None:
        found = self.shuffling
        return (
            pd.DataFrame({"column": found["columns"], "loss": found["losses"]}) if found else None
        )

    @cached_property
    def order(self) -> Indices:
        """The order of `per_label`. A label with no example here cannot be judged, and is last."""
        right, true, chosen = self.counts
        f1 = 2 * right / np.maximum(true + chosen, 1)
        return np.lexsort((-true, f1, true == 0, np.where(self.is_fallen, self._chances, 1)))

    @property
    def right_true_and_chosen(self) -> Indices:
        """The sums behind `metrics`. An older model's `counts` may be of other decisions."""
        return self.counts.sum(axis=1) if self.totals is None else self.totals

    @property
    def is_fallen(self) -> Bools:
        """Whether each label's precision on new rows is below its promise, beyond chance."""
        return (self._chances < _FALLEN) & (not self.how)

    @cached_property
    def _chances(self) -> Floats:
        right, _, chosen = self.counts
        return special.bdtr(right, chosen, np.nan_to_num(self.promises))

    def __repr__(self) -> str:
        known = ((metric_named(name).title, value) for name, value in self.metrics.items())
        values = ", ".join(f"{title} {value:.3f}" for title, value in known if value is not None)
        kind = "training rows" if self.is_trained_on else "examples"
        return f"<Evaluation on {self.n_examples:,} {kind}: {values}>"


def usual_metrics(scores: Any) -> Sequence[str]:
    return _USUAL_OF_SPARSE if sparse.issparse(scores) else _USUAL


def are_usual(metrics: Iterable[str]) -> bool:
    return tuple(metrics) in (_USUAL, _USUAL_OF_SPARSE)


def figures_of(
    scored: Scored, names: Sequence[str], is_calibrated: bool, units: Indices | None
) -> dict[str, Any]:
    """Return the fields of an `Evaluation` that these outputs decide alone.

    `units` numbers the sets of rows that are not independent of each other.
    """
    labels, scores, chosen, observed = scored
    view = None if scores is None else Scores(labels, scores, observed)
    found = _measured(names, labels, view, chosen, observed)
    sets = Sets(labels, sparse.csr_matrix(labels.shape) if chosen is None else chosen, observed)
    n_unscored = int(np.isinf(view.true_scores).sum()) if view else 0
    has_aucs = view and not n_unscored
    return {
        "n_examples": labels.shape[0],
        "n_unscored": n_unscored,
        "n_known": None if observed is None else sets.n_known,
        "metrics": {name: found.pop(name) for name in names},
        "edges": found,
        "counts": np.array(sets.by_label),
        "totals": np.sum(sets.by_label, axis=1),
        "micro_f1_interval": None if chosen is None else _interval_of_micro_f1(sets, units),
        "has_sets": chosen is not None,
        "aucs": each_auc(view.by_label) if view and has_aucs else np.full(labels.shape[1], np.nan),
        "curve": _curve(view) if view else np.empty((2, 0)),
        "reliability": _reliability(view) if view and is_calibrated else np.empty((3, 0)),
    }


def _measured(
    names: Sequence[str], labels: Labels, scores: Any, chosen: Any, observed: Bools | None
) -> dict[str, Any]:
    """A label that these rows neither have nor are given says nothing, so no mean counts it."""
    found = measure(names, labels, scores, chosen, observed)
    if chosen is not None:
        _, n_true, n_chosen = Sets(labels, chosen, observed).by_label
        present = np.flatnonzero(n_true + n_chosen)
        if 0 < len(present) < labels.shape[1]:
            means = [name for name in names if name in OVER_LABELS]
            known = None if observed is None else observed[:, present]
            found |= measure(means, labels[:, present], None, chosen[:, present], known)
    return found


def _interval_of_micro_f1(sets: Sets, units: Indices | None) -> list[float]:
    """Micro F1 is a ratio of two sums over the units, so the delta method gives its error."""
    right, true, chosen = sets.by_example
    numbers = np.arange(len(true)) if units is None else np.unique(units, return_inverse=True)[1]
    agreements = np.bincount(numbers, 2 * right)
    sizes = np.bincount(numbers, true + chosen)
    f1 = agreements.sum() / max(sizes.sum(), 1)
    # As in Agresti and Coull's interval, two made-up rows keep a lucky few from giving certainty.
    usual = max(np.mean(true + chosen), 1)
    residuals = np.append(agreements - f1 * sizes, [(1 - f1) * usual, f1 * usual])
    error = np.linalg.norm(residuals) / (sizes.sum() + 2 * usual)
    margin = special.stdtrit(max(len(sizes) - 1, 1), 0.975) * error
    return [float(max(f1 - margin, 0)), float(min(f1 + margin, 1))]


def baseline_of(
    parts: list[tuple[Labels, Bools | None, Floats]], names: Sequence[str], is_sparse: bool
) -> dict[str, float | None]:
    """Score labels by frequencies alone. Each part is rows' labels, their mask, and frequencies.

    Every row gets the most frequent labels, as many as give the best micro F1.
    """
    outputs = []
    for labels, observed, frequencies in parts:
        falling = np.sort(frequencies)[::-1]
        f1 = falling.cumsum() / (np.arange(1, len(falling) + 1) + falling.sum())
        scores: Any = frequencies[None]
        if is_sparse:
            scores = sparse.csr_matrix(scores * (scores >= falling[:_SCORED_BY_FREQUENCY][-1]))
        chosen = sparse.csr_matrix(frequencies >= falling[f1.argmax()])
        for_each_row = np.zeros(labels.shape[0], int)
        outputs.append((labels, scores[for_each_row], chosen[for_each_row], observed))
    found = _measured(names, *map(stacked, zip(*outputs, strict=True)))
    return {name: found[name] for name in names}


def shown_thresholds(thresholds: Floats | None, n_labels: int) -> Floats:
    """A label that is never applied has none."""
    if thresholds is None:
        return np.full(n_labels, np.nan)
    return np.where(np.isfinite(thresholds), thresholds, np.nan)


def _curve(scores: Scores) -> Floats:
    ranks = scores.pooled
    n_true = len(ranks.rank)
    # The first few scores alone say nothing, so the curve begins at a recall of 1%.
    shown = np.unique(np.linspace(0, n_true, min(n_true, _POINTS), endpoint=False).astype(int))
    shown = shown[ranks.is_scored[shown]]
    hits = ranks.true_rank[shown]
    return np.array([hits / n_true, hits / ranks.rank[shown]])


def _reliability(probabilities: Scores) -> Floats:
    values = probabilities.known
    true = probabilities.true_scores[np.isfinite(probabilities.true_scores)]
    bins, true_bins = (np.clip(each * 10, 0, 9).astype(np.int8) for each in (values, true))
    sums = np.bincount(bins, values, 10)
    counts = np.bincount(bins, minlength=10)
    hits = np.bincount(true_bins, minlength=10)
    filled = counts > 0
    return np.array([sums[filled] / counts[filled], hits[filled] / counts[filled], counts[filled]])
