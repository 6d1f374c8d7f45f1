"""A model's metrics on labelled rows, as a whole and label by label."""

import json
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

import pandas as pd

from insdif_cli.arrays import Bools, Floats
from insdif_cli.errors import counted
from insdif_cli.files import any_strings, as_csv
from insdif_cli.metrics.definition import measure, metric_named
from insdif_cli.report.document import Block, Heading, Paragraph, Picture, Points, Table
from insdif_cli.report.render.formats import as_document
from insdif_cli.report.render.records import plain_rows

if TYPE_CHECKING:
    from insdif_cli.model.model import Model

DEFAULT = (
    "micro_f1",
    "macro_f1",
    "hamming_loss",
    "average_precision",
    "ranking_loss",
    "precision_at_1",
)
_PER_LABEL = {
    "Precision": "micro_precision",
    "Recall": "micro_recall",
    "F1": "micro_f1",
    "AUC": "micro_auc",
}


class Evaluation:
    """How good a model is on labelled rows. `print` gives it as text.

    Attributes:
        metrics: each metric's value by its name. It is None where the metric is undefined.
        per_label: a frame with a row for each label, the worst F1 first: label, support,
            precision, recall, f1, auc and threshold. The threshold is NaN if the model has none.
        warnings: what may make those figures mislead.
    """

    def __init__(
        self,
        title: str,
        model: "Model",
        outputs: tuple[Bools, Floats | None, Bools | None],
        metrics: list[str],
        warnings: list[str],
    ) -> None:
        """`outputs` holds the true labels, the scores and the predictions."""
        self._title, self._model, self._outputs = title, model, outputs
        self._found = measure(metrics, *outputs)
        self.metrics: dict[str, float | None] = {name: self._found[name] for name in metrics}
        self.warnings = warnings

    @cached_property
    @any_strings()
    def per_label(self) -> pd.DataFrame:
        rows, thresholds = [], self._model.thresholds_
        for at, name in enumerate(self._model.label_names):
            parts: list[Any] = [each if each is None else each[:, [at]] for each in self._outputs]
            found = measure(_PER_LABEL.values(), *parts)
            row = {title.lower(): found[metric] for title, metric in _PER_LABEL.items()}
            row["threshold"] = None if thresholds is None else thresholds[at]
            rows.append({"label": name, "support": int(parts[0].sum()), **row})
        # A label with no example here cannot be judged, so it comes last.
        rows.sort(key=lambda row: (not row["support"], row["f1"] or 0, -row["support"]))
        return pd.DataFrame(rows).astype(dict.fromkeys(row, float))

    def __repr__(self) -> str:
        return render(self, "text", per_label=False)


def blocks_of(evaluation: Evaluation, per_label: bool) -> Iterator[Block]:
    yield Heading(f"{evaluation._title}, {counted(len(evaluation._outputs[0]), 'example')}")
    if evaluation.warnings:
        yield Points([f"Warning: {text}" for text in evaluation.warnings])
    known = {name: metric_named(name) for name in evaluation.metrics}
    rows = [[known[name].label, _shown(value)] for name, value in evaluation.metrics.items()]
    yield Table.of_text(["Metric", "Value"], rows)
    for edge in dict.fromkeys(each.edge for each in known.values()):
        if edge and (count := evaluation._found[edge.column]):
            titles = ", ".join(each.title for each in known.values() if each.edge == edge)
            yield Paragraph(f"{titles}: {edge.rule} ({count:,}).")
    if per_label:
        labels = evaluation.per_label.drop(columns="threshold")
        rows = [
            [name, f"{count:,}", *map(_shown, rest)] for name, count, *rest in labels.to_numpy()
        ]
        yield Heading("Each label, worst F1 first", level=2)
        yield Table.of_text(["Label", "Support", *_PER_LABEL], rows, can_wrap=False)
        caption = (
            "The bar is F1, the circle precision and the cross recall. Support is in brackets."
        )
        module = "insdif_cli.report.figures.per_label"  # matplotlib is slow to import
        yield Picture("The worst labels", caption, lambda w: import_module(module).draw(labels, w))


def render(evaluation: Evaluation, format_: str, per_label: bool) -> str:
    if format_ == "json":
        report = {
            "version": 1,
            "examples": len(evaluation._outputs[0]),
            "metrics": evaluation.metrics,
            "labels": plain_rows(evaluation.per_label) if per_label else None,
            "warnings": evaluation.warnings,
        }
        return json.dumps(report, indent=1) + "\n"
    if format_ == "csv":
        whole = pd.DataFrame(evaluation.metrics.items(), columns=["metric", "value"])
        return as_csv(evaluation.per_label if per_label else whole)
    return as_document(blocks_of(evaluation, per_label), format_, "Evaluation of a model")


def _shown(value: float | None) -> str:
    return "N/A" if pd.isna(value) else f"{value:.3f}"
