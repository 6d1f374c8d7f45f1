"""Average ranks, with the groups that cannot be told apart (Demšar 2006)."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.document import style
from insdif_cli.document.blocks import Picture
from insdif_cli.errors import listing
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.figures import layout

_BAR: dict[str, Any] = {
    "color": style.BLUE,
    "linewidth": 2.5,
    "solid_capstyle": "butt",  # matplotlib's default reaches half the width past each end
    "marker": "|",  # so that a bar between equal ranks still shows
    "markersize": 5,
    "markeredgewidth": 0.7,
    "zorder": 3,
}


def pictures(analysis: Analysis) -> Iterator[Picture]:
    metrics = [metric for metric, result in analysis.rankings.items() if result.rejects]
    if not metrics:
        return
    caption = "Average ranks. A bar joins methods that Nemenyi's test cannot tell apart."
    if analysis.is_control:
        caption = (
            "Average ranks. A bar covers those that the Bonferroni-Dunn test cannot tell from that "
            f"of {analysis.reference}, the control, which is in bold."
        )
    if others := [metric_named(name).title for name in analysis.rankings if name not in metrics]:
        caption += f" Friedman's test finds no difference in: {listing(others, 30)}."
    is_one = len(metrics) == 1
    draw = partial(_draw, analysis, metrics)
    yield Picture("Critical differences", caption, draw, is_one, needs_two_columns=not is_one)


def _draw(analysis: Analysis, metrics: list[str], width: float) -> Figure:
    figure, panels = style.grid(len(metrics), width, 3.2, 1)
    lines = round(figure.get_figheight() / style.scaled(width, 1))
    abreast = -(-len(panels) // lines)
    heights = [
        _draw_panel(analysis, metric, axes, width / abreast)
        for metric, axes in zip(metrics, panels, strict=True)
    ]
    figure.set_figheight(lines * max(heights))
    return figure


def _draw_panel(analysis: Analysis, metric: str, axes: Axes, width: float) -> float:
    """Return the height that it needs."""
    result = analysis.rankings[metric]
    reach = analysis.critical_difference(metric)
    labels = layout.labels_of(analysis.comparison.methods, round(6 * width))
    names = sorted(result.ranks, key=result.ranks.__getitem__)
    ranks = np.sort(list(result.ranks.values()))
    count = len(names)
    # A bar ends at the ranks that it covers, so that it cannot seem to reach the next one.
    if analysis.has_control(metric):
        near = ranks[np.abs(ranks - result.ranks[analysis.reference]) <= reach]
        bars = [near[[0, -1]]] if len(near) > 1 else []
    else:
        lasts = np.searchsorted(ranks, ranks + reach, "right") - 1
        firsts = np.unique(lasts, return_index=True)[1]  # of each group that is in no larger one
        bars = [ranks[[first, lasts[first]]] for first in firsts if lasts[first] > first]
    lines = max(1 + labels[name].count("\n") for name in names)
    depth = 0.4 / lines * len(bars)
    for number, ends in enumerate(bars, 1):
        axes.plot(ends, [0.4 / lines * number] * 2, **_BAR)
    for position, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        on_left = position < count / 2
        height = depth + 1 + (position if on_left else count - 1 - position)
        edge, gap, side = (0.9, -4, "right") if on_left else (count + 0.1, 4, "left")
        is_control = analysis.has_control(metric) and name == analysis.reference
        colour = style.BLUE if is_control else style.INK
        axes.plot(
            [rank, rank, edge],
            [0, height, height],
            color=colour,
            linewidth=1.3 if is_control else 0.7,
        )
        axes.annotate(
            f"{labels[name]} ({rank:.2f})" if on_left else f"({rank:.2f}) {labels[name]}",
            (edge, height),
            (gap, 0),
            textcoords="offset points",
            ha=side,
            va="center",
            color=colour,
            fontweight="bold" if is_control else "normal",
        )
    title = f"{metric_named(metric).title} (CD {reach:.2f})"
    axes.set(
        title=title,
        xticks=range(1, count + 1, 1 + count // round(3.2 * width)),
        yticks=[],
        ylim=(depth + count / 2 + 0.7, 0),
    )
    axes.xaxis.tick_top()
    axes.spines[:].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count))
    em = matplotlib.rcParams["font.size"] / 72
    return em * (4.2 + (0.2 + 1.1 * lines) * (depth + count / 2 + 0.7))
