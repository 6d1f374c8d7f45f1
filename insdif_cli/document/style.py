"""What the charts share: their look, their grid, and how they are saved."""

import io
import math
import warnings
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from insdif_cli.document.blocks import Picture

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
