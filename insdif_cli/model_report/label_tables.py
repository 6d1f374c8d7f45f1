"""A model's figures for each label."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.arrays import MANY_LABELS
from insdif_cli.document.blocks import Block, Cell, Folded, Heading, Paragraph, Picture, Table
from insdif_cli.errors import counted
from insdif_cli.model.evaluation import Evaluation
from insdif_cli.model.statuses import APPLIED, AUTOMATIC, FREQUENT, RARE, SUGGEST, UNLEARNED

_OPEN_ROWS = 15  # of a table, before the rest are folded
_PRINTED = 200  # of very many labels
_SOME = "These are the {:,} most frequent. CSV and JSON have every label."
_TITLES = {
    AUTOMATIC: "Automatic",
    FREQUENT: "Frequent",
    RARE: "Rare",
    SUGGEST: "Suggest only",
    UNLEARNED: "Unlearned",
}
_MEANINGS = {
    AUTOMATIC: (
        "The model applies these, and that has been right more often than chance. The precision "
        "says how often."
    ),
    FREQUENT: "The model applies these too, but that has not been shown to beat their frequency.",
    RARE: "The model applies these too. Each was applied too seldom here to be judged alone.",
    SUGGEST: "The model ranks these better than chance, but a person should confirm them.",
    UNLEARNED: "The model has not been shown to beat their frequency. They may need more rows.",
}


def fallen(result: Evaluation) -> Iterator[Block]:
    right, _, chosen = result.counts
    rows = [
        [
            Cell(result.label_names[at]),
            Cell(shown(result.promises[at])),
            Cell(shown(right[at] / chosen[at]), tone="bad"),
            Cell(f"{right[at]:,} of {chosen[at]:,}"),
        ]
        for at in result.order[: result.is_fallen.sum()]
    ]
    if rows:
        yield Heading(f"{counted(len(rows), 'label')} fell below the promised precision", level=2)
        yield from folded(["Label", "Promised", "Precision", "Right"], rows)
        yield Paragraph(
            "Chance alone does this to at most one label in twenty. If there are more, or the same "
            "ones fall again, train on newer rows."
        )


def by_status(result: Evaluation) -> Iterator[Block]:
    """Each status has a table, with the most frequent labels first."""
    labels = result.per_label.assign(applied=result.counts[2][result.order])
    if result.n_known is not None:
        labels["known"] = result.n_known[result.order]
    for status, title in _TITLES.items():
        chosen = labels[labels.status == status].sort_values(
            "support", ascending=False, kind="stable"
        )
        if chosen.empty:
            continue
        yield Heading(f"{title}: {counted(len(chosen), 'label')}", level=2)
        yield Paragraph(_MEANINGS[status])
        if len(chosen) > MANY_LABELS:
            yield Paragraph(_SOME.format(MANY_LABELS))
            chosen = chosen[:MANY_LABELS]
        columns = {"Label": chosen.label, "Support": chosen.support.map("{:,}".format)}
        if result.n_known is not None:
            columns["Known rows"] = chosen.known.map("{:,}".format)
        if result.has_sets and (status in APPLIED or chosen.applied.any()):
            columns["Precision"] = chosen.precision.map(shown)
            columns["Recall"] = chosen.recall.map(shown)
        if not result.n_unscored:
            columns["AUC"] = chosen.auc.map(shown)
        if chosen.threshold.notna().any():
            columns["Threshold"] = chosen.threshold.map(shown)
        rows = [list(map(Cell, row)) for row in zip(*columns.values(), strict=True)]
        yield from folded(list(columns), rows)
    of_rows = f"the {result.n_examples:,}" if result.n_known is None else "its known"
    yield Paragraph(
        f"Support is how many of {of_rows} rows have the label. Precision is the "
        "share of its applications that were right, and recall the share of those rows that it "
        "found. AUC is 0.5 for chance, and 1 for a perfect ranking."
    )
    is_applied = np.isin(result.statuses, APPLIED)
    if result.how and (is_applied & (result.counts[2] == 0)).any():
        yield Paragraph(
            "A label with a threshold but no precision was applied to none of these rows. Its "
            "threshold rests on all the held-out rows, and these were decided without their own."
        )
    if result.how and result.follows_statuses and (~is_applied & (result.counts[2] > 0)).any():
        yield Paragraph(
            "A label with a precision but no threshold was applied to some of these rows, as the "
            "other rows advised. By all the held-out rows, the model does not apply it."
        )


def strongest_words(result: Evaluation) -> Iterator[Block]:
    words = result.context.strongest_words
    rows = [[Cell(label), Cell(", ".join(each))] for label, each in words.items() if each]
    if rows:
        yield Heading("Each label's strongest words", short="Words")
        yield Paragraph(
            "A word that gives the tag away, such as its code, is a leak if new rows will lack it. "
            "Words that make no sense suggest a tag that is rare or used loosely."
        )
        yield from folded(["Label", "Words"], rows)


def worst_first(result: Evaluation) -> Iterator[Block]:
    labels = result.per_label.drop(columns="threshold")
    is_shortened = len(labels) > MANY_LABELS
    if is_shortened:
        labels = labels.nlargest(_PRINTED, "support").sort_index()
    rows = [
        [name, f"{count:,}", *map(shown, figures), status]
        for name, count, *figures, status in labels.to_numpy()
    ]
    yield Heading("Each label, worst F1 first", level=2)
    header = ["Label", "Support", "Precision", "Recall", "F1", "AUC", "Status"]
    yield Table.of_text(header, rows, can_wrap=False)
    if is_shortened:
        yield Paragraph(_SOME.format(_PRINTED))


def worst_picture(result: Evaluation) -> Iterator[Block]:
    caption = "The bar is F1, the circle precision and the cross recall. Support is in brackets."
    yield picture("The worst labels", caption, "per_label.draw", result.per_label, is_narrow=False)


def picture(
    title: str, caption: str, function: str, subject: Any, is_narrow: bool = True
) -> Picture:
    """The function is imported only if it is drawn, since matplotlib is slow to import."""
    module, name = function.split(".")

    def draw(width: float) -> Any:
        return getattr(import_module(f"insdif_cli.model_report.figures.{module}"), name)(
            subject, width
        )

    return Picture(title, caption, draw, is_narrow)


def shown(value: float | None) -> str:
    return "N/A" if pd.isna(value) else f"{value:.3f}"


def folded(header: list[str], rows: list[list[Cell]]) -> Iterator[Block]:
    count = _OPEN_ROWS if len(rows) > 2 * _OPEN_ROWS else len(rows)
    yield Table(header, rows[:count], can_wrap=False)
    if rest := rows[count:]:
        yield Folded(f"{len(rest):,} more", [Table(header, rest, can_wrap=False)])
