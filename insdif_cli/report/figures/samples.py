"""Each fold's, or each data set's, value."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.document import style
from insdif_cli.document.blocks import Picture
from insdif_cli.report.figures import layout


def pictures(analysis: Analysis) -> Iterator[Picture]:
    for dataset, unit, where in layout.subjects(analysis):
        caption = f"A dot is one {unit}, and the bar is the mean."
        yield Picture(
            f"Each {unit}{where}", caption, partial(_draw, analysis, dataset), is_for_print=False
        )


def _draw(analysis: Analysis, dataset: str, width: float) -> Figure:
    labels = layout.labels_of(analysis.comparison.methods)
    metrics = analysis.comparison.metrics
    figure, panels = layout.panels(metrics, width, list(labels.values()))
    for metric, axes in panels.items():
        values = analysis.values(dataset, metric)
        for row, learner in enumerate(labels):
            if learner not in values:
                style.not_applicable(axes, row)
                continue
            heights = row + np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]
            axes.plot(values[learner], heights, "o", color=style.BLUE, alpha=0.5, markersize=3.5)
            axes.vlines(values[learner].mean(), row - 0.32, row + 0.32, color=style.INK)
    return figure
