"""The chart of each cell's spread over an audit's runs."""

import pandas as pd
from matplotlib.figure import Figure

from insdif_cli.analysis.evidence import HEADLINE, READING
from insdif_cli.document import style
from insdif_cli.report.figures import layout

_ORANGE = "#d9730d"


def draw(figures: pd.DataFrame, width: float) -> Figure:
    methods = list(figures.method.unique())
    rows = [style.shortened(name) for name in methods]
    figure, panels = layout.panels(list(figures.metric.unique()), width, rows)
    for metric, axes in panels.items():
        axes.use_sticky_edges = False
        for row, method in enumerate(methods):
            runs = figures[(figures.method == method) & (figures.metric == metric)]
            if runs.empty:
                style.not_applicable(axes, row)
                continue
            for cell in runs.dropna(subset="published").drop_duplicates("published").itertuples():
                style.published_band(axes, row, cell.published, cell.tolerance)
            readings = runs.value[runs.kind == READING]
            seeds = runs.value[runs.kind != READING]
            headline = runs.value[runs.kind == HEADLINE]
            axes.plot(readings, [row + 0.16] * len(readings), "|", color=_ORANGE, markersize=5)
            axes.plot(seeds, [row - 0.1] * len(seeds), ".", color=style.BLUE, alpha=0.5)
            axes.plot(headline, [row - 0.1] * len(headline), "o", color=style.BLUE, mfc="none")
    return figure
