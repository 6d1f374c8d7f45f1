"""Average ranks, with the groups that cannot be told apart (Demšar 2006)."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Picture
from insdif_cli.report.figures import style


def pictures(analysis: Analysis) -> Iterator[Picture]:
    caption = "Average ranks. A bar joins learners that Nemenyi's test cannot tell apart."
    for metric in analysis.rankings:
        title = f"Critical differences: {metric_named(metric).title}"
        yield Picture(title, caption, partial(_draw, analysis, metric), is_narrow=True)


def _draw(analysis: Analysis, metric: str, width: float) -> Figure:
    result, labels = analysis.rankings[metric], style.labels_of(analysis.comparison.methods)
    names = sorted(result.ranks, key=result.ranks.__getitem__)
    ranks, count = np.sort(list(result.ranks.values())), len(names)
    figure = Figure((width, 1.0 + 0.12 * count), layout="constrained")
    axes, reach, depth = figure.subplots(), 0, 0.0
    for first in range(count):
        last = np.flatnonzero(ranks <= ranks[first] + result.critical_difference)[-1]
        if last > max(first, reach):
            reach, depth = last, depth + 0.35
            axes.plot(ranks[[first, last]], [depth] * 2, color=style.BLUE, linewidth=3, zorder=3)
    for position, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        on_left = position < count / 2
        height = depth + 1 + (position if on_left else count - 1 - position)
        edge, gap, side = (0.9, -4, "right") if on_left else (count + 0.1, 4, "left")
        axes.plot([rank, rank, edge], [0, height, height], color=style.INK, linewidth=0.7)
        axes.annotate(
            labels[name], (edge, height), (gap, 0), textcoords="offset points", ha=side, va="center"
        )
    title = f"{metric_named(metric).title} (CD {result.critical_difference:.2f})"
    axes.set(title=title, xticks=range(1, count + 1), yticks=[], ylim=(depth + count / 2 + 1, 0))
    axes.xaxis.tick_top()
    axes.spines[:].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count))
    return figure
