"""What the panels of a comparison's charts show, and what they are called."""

import textwrap
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.document.style import grid, shortened
from insdif_cli.experiment.methods.method import Method
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.tables import unit_of


def labels_of(methods: dict[str, Method], wrap_at: int = 60) -> dict[str, str]:
    tagged = {n: shortened(n, 36) + (f" ({m.tag})" if m.tag else "") for n, m in methods.items()}
    return {name: textwrap.fill(label, wrap_at) for name, label in tagged.items()}


def subjects(analysis: Analysis) -> list[tuple[str, str, str]]:
    """Return each `dataset` to draw, what its samples are, and the end of its title."""
    datasets = analysis.comparison.datasets
    if analysis.is_across_datasets and all(data.n_splits == 1 for data in datasets.values()):
        return [(ALL, "data set", "")]
    # Set by set, since their scales have nothing in common.
    return [
        (name, unit_of(data), f": {name}" if len(datasets) > 1 else "")
        for name, data in datasets.items()
    ]


class Panel(NamedTuple):
    title: str
    dataset: str
    metric: str


def results_panels(analysis: Analysis, datasets: list[str]) -> list[Panel]:
    """Return a panel for each data set, in the lead metric; or, for one set, for each metric."""
    if len(datasets) == 1:
        metrics = analysis.samples.metric.unique()
        return [
            Panel(metric_named(m).label, datasets[0], m)
            for m in analysis.comparison.metrics
            if m in metrics
        ]
    lead = analysis.lead_metric
    return [Panel(shortened(name), name, lead) for name in datasets if lead]


def subject_of(shown: list[Panel]) -> str:
    """Return a caption's first words, which say what the panels' titles do not."""
    if len({panel.dataset for panel in shown}) > 1:
        return f"{metric_named(shown[0].metric).label} on each data set"
    return f"On {shown[0].dataset}" if shown[0].dataset != ALL else "Over the data sets"


def panels(metrics: list[str], width: float, rows: list[str]) -> tuple[Figure, dict[str, Axes]]:
    """Return a panel for each metric, with a line for each of `rows`."""
    figure, each = grid(len(metrics), width, 1.4, 0.6 + 0.21 * len(rows))
    found = dict(zip(metrics, each, strict=True))
    for metric, axes in found.items():
        place = axes.get_subplotspec()
        axes.set_yticks(range(len(rows)), rows if place and place.is_first_col() else [])
        axes.set(title=metric_named(metric).label, ylim=(len(rows) - 0.5, -0.5), axisbelow=True)
        axes.locator_params("x", nbins=4)
        axes.grid(axis="y", color="#eef0f2")
    return figure, found
