"""What the charts share: their look, their panels, and how they are saved."""

import io
import textwrap
import warnings
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from insdif_cli.experiment.methods.method import Method
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.analysis import ALL, Analysis
from insdif_cli.report.document import Picture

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


def labels_of(methods: dict[str, Method], wrap_at: int = 60) -> dict[str, str]:
    short = {n: n if len(n) <= 36 else f"{n[:17]}…{n[-18:]}" for n in methods}
    tagged = {n: f"{short[n]} ({m.tag})" if m.tag else short[n] for n, m in methods.items()}
    return {name: textwrap.fill(label, wrap_at) for name, label in tagged.items()}


def subjects(analysis: Analysis) -> list[tuple[str, str, str]]:
    """Return each `dataset` to draw, what its samples are, and the end of its title."""
    datasets = analysis.comparison.datasets
    if analysis.whole == ALL and all(data.n_splits == 1 for data in datasets.values()):
        return [(ALL, "data set", "")]
    # Set by set, since their scales have nothing in common.
    return [(name, "fold", f": {name}" if len(datasets) > 1 else "") for name in datasets]


def panels(
    metrics: list[str], width: float, height: float, rows: list[str] | None = None
) -> tuple[Figure, dict[str, Axes]]:
    """Return a panel per metric, as many abreast as fit. With `rows`, each has a row per label."""
    abreast = max(1, min(len(metrics), max(2, int(width / 2.1))))
    lines = -(-len(metrics) // abreast)
    figure = Figure((width, lines * height), layout="constrained")
    found = {m: figure.add_subplot(lines, abreast, at) for at, m in enumerate(metrics, 1)}
    for at, (metric, axes) in enumerate(found.items()):
        axes.set_title(metric_named(metric).label)
        if rows:
            axes.set_yticks(range(len(rows)), [] if at % abreast else rows)
            axes.set(ylim=(len(rows) - 0.5, -0.5), axisbelow=True)
            axes.locator_params("x", nbins=4)
            axes.grid(axis="y", color="#eef0f2")
    return figure, found


def not_applicable(axes: Axes, row: float) -> None:
    across = axes.get_yaxis_transform()
    axes.text(0.5, row, "N/A", transform=across, ha="center", va="center", color="grey")


def log_scale(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("{x:.2g}" if high < 3 * low else "")
