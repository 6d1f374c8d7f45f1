"""Every method against the level of a study."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.document import style
from insdif_cli.document.blocks import Picture
from insdif_cli.experiment.studies.change import STUDIES
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.figures import layout


def pictures(analysis: Analysis) -> Iterator[Picture]:
    """Curves are the main result of feature selection, so there each metric has a picture."""
    comparison = analysis.comparison
    datasets = list(comparison.plain_datasets)
    if not comparison.study or not (panels := layout.results_panels(analysis, datasets)):
        return
    pictures = {comparison.study_title: panels}
    if comparison.pools_levels and len(datasets) > 1:
        pictures = {}
        for metric in analysis.samples.metric.unique():
            title = f"{comparison.study_title}: {metric_named(metric).title}"
            pictures[title] = [panel._replace(metric=metric) for panel in panels]
    for title, panels in pictures.items():
        subject = (
            layout.subject_of(panels) if title == comparison.study_title else "On each data set"
        )
        caption = f"{subject}, as the mean over its splits."
        draw = partial(_draw, analysis, panels, STUDIES[comparison.study].TITLE)
        yield Picture(title, caption, draw, needs_two_columns=len(panels) > 2)


def _draw(analysis: Analysis, panels: list[layout.Panel], level_title: str, width: float) -> Figure:
    comparison = analysis.comparison
    sets = comparison.datasets
    cells = analysis.cells.assign(
        plain=[sets[name].plain_name for name in analysis.cells.dataset],
        level=[sets[name].level for name in analysis.cells.dataset],
    ).sort_values("level")
    figure, grid = style.grid(len(panels), width, 1.6, 1.6)
    marks = {}
    for panel, axes in zip(panels, grid, strict=True):
        shown = cells[(cells.plain == panel.dataset) & (cells.metric == panel.metric)]
        for number, (name, label) in enumerate(layout.labels_of(comparison.methods).items()):
            if len(line := shown[shown.learner == name]):
                look = style.marked(number)
                if name == analysis.reference:
                    look |= {"linewidth": 2, "zorder": 3}
                (marks[label],) = axes.plot(line.level, line["mean"], **look)
        if len(comparison.levels) <= 5:
            axes.set_xticks(comparison.levels, [f"{level:g}" for level in comparison.levels])
        axes.set_title(panel.title)
    figure.supxlabel(level_title, fontsize="medium")
    style.legend_above(figure, marks)
    return figure
