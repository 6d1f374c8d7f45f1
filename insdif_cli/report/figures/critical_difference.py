"""Average ranks, with the groups that cannot be told apart (Demšar 2006)."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Picture
from insdif_cli.report.figures import style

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
    for metric in analysis.rankings:
        caption = "Average ranks. A bar joins methods that Nemenyi's test cannot tell apart."
        if analysis.has_control(metric):
            caption = (
                "Average ranks. A bar covers those that the Bonferroni-Dunn test cannot tell "
                f"from {analysis.reference}'s."
            )
        title = f"Critical differences: {metric_named(metric).title}"
        yield Picture(title, caption, partial(_draw, analysis, metric), is_narrow=True)


def _draw(analysis: Analysis, metric: str, width: float) -> Figure:
    result = analysis.rankings[metric]
    reach = analysis.critical_difference(metric)
    labels = style.labels_of(analysis.comparison.methods, round(5 * width))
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
    depth, row_inches = 0.4 / lines * len(bars), 0.03 + 0.14 * lines
    figure = Figure((width, 0.55 + row_inches * (depth + count / 2 + 1)), layout="constrained")
    axes = figure.subplots()
    for number, ends in enumerate(bars, 1):
        axes.plot(ends, [0.4 / lines * number] * 2, **_BAR)
    for position, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        on_left = position < count / 2
        height = depth + 1 + (position if on_left else count - 1 - position)
        edge, gap, side = (0.9, -4, "right") if on_left else (count + 0.1, 4, "left")
        axes.plot([rank, rank, edge], [0, height, height], color=style.INK, linewidth=0.7)
        axes.annotate(
            labels[name], (edge, height), (gap, 0), textcoords="offset points", ha=side, va="center"
        )
    title = f"{metric_named(metric).title} (CD {reach:.2f})"
    axes.set(
        title=title,
        xticks=range(1, count + 1, 1 + count // round(3.5 * width)),
        yticks=[],
        ylim=(depth + count / 2 + 1, 0),
    )
    axes.xaxis.tick_top()
    axes.spines[:].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count))
    return figure
