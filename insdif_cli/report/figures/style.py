"""What the charts share: their look, their panels, and how they are saved."""

import io
import math
import textwrap
import warnings
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.document.blocks import Picture
from insdif_cli.experiment.methods.method import Method
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.tables import unit_of

BLUE, GREY, INK = "#0b62a4", "#c9ced4", "#1c2430"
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
_PRINT: Any = {"font.size": 7, "axes.titlesize": 8, "pdf.fonttype": 42, "lines.linewidth": 1}
_NO_METADATA = {"svg": ("Date", "Creator", "Format", "Type"), "pdf": ("CreationDate",)}


def saved(picture: Picture, width: float, format_: str) -> bytes:
    """Draw it as svg, for a page, or as pdf, for print. The same results give the same bytes."""
    stream = io.BytesIO()
    metadata = dict.fromkeys(_NO_METADATA[format_])
    with (
        matplotlib.rc_context(_STYLE | (_PRINT if format_ == "pdf" else {})),
        warnings.catch_warnings(),
    ):
        if format_ == "svg":  # the browser draws the text, with its own fonts
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        picture.draw(width).savefig(stream, format=format_, metadata=metadata)
    return stream.getvalue()


def shortened(name: str, most: int = 24) -> str:
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}"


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


def grid(count: int, width: float, narrowest: float, height: float) -> tuple[Figure, list[Axes]]:
    """Return even rows of panels. The last two sizes are a panel's, in inches on paper."""
    lines = -(-count // max(1, int(width / scaled(width, narrowest))))
    abreast = -(-count // lines)
    figure = Figure((width, lines * scaled(width, height)), layout="constrained")
    return figure, [figure.add_subplot(lines, abreast, at + 1) for at in range(count)]


def scaled(width: float, inches: float) -> float:
    """A web page is wider than paper, and has larger type."""
    return inches * (1.5 if width > 7 else 1)


def legend_above(figure: Figure, marks: dict[str, Any]) -> None:
    """Add it, and the height that it needs."""
    width, height = figure.get_size_inches()
    entry = scaled(width, 0.45 + 0.055 * max(map(len, marks)))
    lines = -(-len(marks) // max(1, int(width / entry)))
    figure.set_figheight(height + scaled(width, 0.1 + 0.14 * lines))
    columns = -(-len(marks) // lines)
    figure.legend(marks.values(), marks, loc="outside upper center", ncols=columns, frameon=False)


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


def published_band(axes: Axes, row: float, mean: float, margin: float) -> None:
    if not math.isnan(margin):
        axes.barh(row, 2 * margin, 0.5, mean - margin, color=GREY)
    axes.vlines(mean, row - 0.25, row + 0.25, color=INK, linewidth=0.8)


def not_applicable(axes: Axes, row: float) -> None:
    across = axes.get_yaxis_transform()
    axes.text(0.5, row, "N/A", transform=across, ha="center", va="center", color="grey")


def marked(number: int) -> dict[str, Any]:
    """Return the look of a chart's nth line, which differs from the others also in grey."""
    colour = matplotlib.colormaps["tab10"](number % 10)
    marker = "os^Dv<>PX*hp"[number % 12]
    return {
        "color": colour,
        "marker": marker,
        "markersize": 3.5,
        "linestyle": "-" if number < 10 else "--",
    }


def log_scale(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("{x:.2g}" if high < 3 * low else "")
