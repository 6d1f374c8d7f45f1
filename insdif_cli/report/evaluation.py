"""A saved model's scores on a labelled file, as a whole and label by label."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module

import pandas as pd

from insdif_cli.arrays import Bools, Floats
from insdif_cli.errors import counted
from insdif_cli.files import any_strings, as_csv
from insdif_cli.metrics.definition import measure, metric_named
from insdif_cli.report.document import Block, Heading, Paragraph, Picture, Points, Table
from insdif_cli.report.render.formats import as_document
from insdif_cli.report.render.records import plain_rows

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


@dataclass(frozen=True)
class Evaluation:
    title: str
    n_examples: int
    values: dict[str, float | None]
    warnings: list[str]
    notes: list[str]
    labels: pd.DataFrame | None

    @classmethod
    def of(
        cls,
        title: str,
        outputs: tuple[Bools, Floats, Bools],
        metrics: list[str],
        label_names: list[str] | None,
        warnings: list[str],
    ) -> "Evaluation":
        """`outputs` is the labels, the scores and the predictions. With names, also by label."""
        found = measure(metrics, *outputs)
        edges = {metric_named(name).edge for name in metrics}
        notes = [
            f"{', '.join(metric_named(n).title for n in metrics if metric_named(n).edge == edge)}: "
            f"{edge.rule} ({found[edge.column]:,})."
            for edge in sorted(filter(None, edges), key=lambda each: each.column)
            if found[edge.column]
        ]
        labels = _by_label(outputs, label_names) if label_names else None
        return cls(title, len(outputs[0]), {n: found[n] for n in metrics}, warnings, notes, labels)

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"{self.title}, {counted(self.n_examples, 'example')}")
        if self.warnings:
            yield Points([f"Warning: {text}" for text in self.warnings])
        rows = [[metric_named(name).label, _shown(value)] for name, value in self.values.items()]
        yield Table.of_text(["Metric", "Value"], rows)
        yield from map(Paragraph, self.notes)
        if (labels := self.labels) is not None:
            rows = [
                [name, f"{count:,}", *map(_shown, rest)] for name, count, *rest in labels.to_numpy()
            ]
            yield Heading("Each label, worst F1 first", level=2)
            yield Table.of_text(["Label", "Support", *_PER_LABEL], rows, can_wrap=False)
            caption = (
                "The bar is F1, the circle precision and the cross recall. Support is in brackets."
            )
            module = "insdif_cli.report.figures.per_label"  # matplotlib is slow to import
            yield Picture(
                "The worst labels", caption, lambda w: import_module(module).draw(labels, w)
            )

    def render(self, format_: str) -> str:
        if format_ == "json":
            labels = None if self.labels is None else plain_rows(self.labels)
            report = {"version": 1, "examples": self.n_examples, "metrics": self.values}
            return (
                json.dumps(report | {"labels": labels, "warnings": self.warnings}, indent=1) + "\n"
            )
        if format_ == "csv":
            whole = pd.DataFrame(self.values.items(), columns=["metric", "value"])
            return as_csv(whole if self.labels is None else self.labels)
        return as_document(self.blocks(), format_, "Evaluation of a model")


@any_strings()
def _by_label(outputs: tuple[Bools, Floats, Bools], names: list[str]) -> pd.DataFrame:
    rows = []
    for at, name in enumerate(names):
        found = measure(_PER_LABEL.values(), *(part[:, [at]] for part in outputs))
        own = {title.lower(): found[metric] for title, metric in _PER_LABEL.items()}
        rows.append({"label": name, "support": int(outputs[0][:, at].sum()), **own})
    # A label with no example here cannot be judged, so it comes last.
    rows.sort(key=lambda row: (not row["support"], row["f1"], -row["support"]))
    return pd.DataFrame(rows).astype({"auc": float})


def _shown(value: float | None) -> str:
    return "N/A" if pd.isna(value) else f"{value:.3f}"
