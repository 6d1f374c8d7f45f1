"""Which figures the HTML page has, each as SVG with its caption."""

import io
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from insdif_cli.report import charts
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.comparison import Column, Comparison

_STYLE: Any = {
    "text.parse_math": False,  # a name with $ in it stays text
    "svg.fonttype": "none",
    "svg.hashsalt": "insdif",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}


class Plot(NamedTuple):
    title: str
    caption: str
    svg: str


def plots_of(analysis: Analysis) -> list[Plot]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        return [Plot(title, caption, _svg(figure)) for title, caption, figure in _figures(analysis)]


def _figures(analysis: Analysis) -> Iterator[tuple[str, str, Figure]]:
    comparison, verdicts = analysis.comparison, analysis.verdicts
    names = [data.name for data in comparison.datasets]
    if len(names) > 1 and comparison.evaluation.n_splits == 1:
        yield from _spreads(comparison, None, "data set", "")
    else:  # set by set, since their scales have nothing in common
        for index, name in enumerate(names):
            yield from _spreads(comparison, index, "fold", f": {name}" if len(names) > 1 else "")
    if verdicts and verdicts.cells and not verdicts.obstacle:
        caption = (
            "The grey band is the published mean with its tolerance. Ours is a blue dot where "
            "it is reproduced, green (▲) where better and red (▼) where worse."
        )
        yield "Published against reproduced", caption, charts.against_paper(verdicts)
    if rankings := analysis.rankings:
        caption = "Average ranks. A bar joins learners that Nemenyi's test cannot tell apart."
        yield "Critical differences", caption, charts.critical_differences(comparison, rankings)
    if figure := charts.time_against_accuracy(comparison):
        caption = "Mean seconds to fit and predict a split, on one core of the machine that ran it."
        yield "Time against accuracy", caption, figure


def _spreads(
    comparison: Comparison, dataset: int | None, unit: str, where: str
) -> Iterator[tuple[str, str, Figure]]:
    caption = f"A dot is one {unit}, and the bar is the mean."
    yield f"Each {unit}{where}", caption, charts.samples(comparison, dataset)
    for entry, columns in _sweeps(comparison).items():
        caption = f"The mean, and one standard deviation across {unit}s."
        yield f"Sweep of {entry}{where}", caption, charts.sweep(columns, dataset)


def _sweeps(comparison: Comparison) -> dict[str, list[Column]]:
    sweeps: dict[str, list[Column]] = {}
    for column in comparison.columns.values():
        if column.record.swept:
            sweeps.setdefault(column.record.entry, []).append(column)
    return sweeps


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return text.getvalue()
