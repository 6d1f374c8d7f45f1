"""A model against the one that it would replace, in words and tables."""

from collections.abc import Iterator
from typing import Any

from insdif_cli.document.blocks import Block, Cell, Heading, Paragraph
from insdif_cli.document.formats import plain_rows
from insdif_cli.errors import counted
from insdif_cli.model.difference import BETTER, NEW, NO_LONGER_APPLIED, WORSE, Difference
from insdif_cli.model_report.label_tables import folded, shown

_HEADINGS = {
    NO_LONGER_APPLIED: "No longer applied",
    NEW: "Newly applied",
    WORSE: "Clearly worse",
    BETTER: "Clearly better",
}


def headline(difference: Difference) -> str:
    low, high = difference.micro_f1_interval
    verdict = "These rows do not show which model is better"
    if low > 0 or high < 0:
        verdict = f"The new model is significantly {'better' if low > 0 else 'worse'}"
    return (
        f"{verdict}. The change in micro F1 is {difference.micro_f1:+.3f}, with a 95% interval of "
        f"{low:+.3f} to {high:+.3f}."
    )


def blocks(difference: Difference) -> Iterator[Block]:
    n_rows = difference.old.n_examples
    drawn = f"the {n_rows:,} rows"
    if difference.n_units < n_rows:
        drawn += f", in {difference.n_units:,} groups or sets of copies"
    yield Paragraph(f"{headline(difference)} That is from a paired bootstrap of {drawn}.")
    labels = difference.per_label
    for change, heading in _HEADINGS.items():
        rows = [
            [Cell(text) for text in (label, f"{support:,}", shown(old_f1), shown(new_f1))]
            for label, support, old_f1, new_f1, _ in labels[labels.change == change].to_numpy()
        ]
        if rows:
            yield Heading(f"{heading}: {counted(len(rows), 'tag')}", level=2)
            yield from folded(["Tag", "Support", "Old F1", "New F1"], rows)
    if labels.empty:
        yield Paragraph("Both can apply the same tags, and no tag is clearly better or worse.")


def as_plain_data(difference: Difference) -> dict[str, Any]:
    return {
        "micro_f1": difference.micro_f1,
        "micro_f1_interval": difference.micro_f1_interval,
        "labels": plain_rows(difference.per_label),
        "old_metrics": difference.old.metrics,
    }
