"""The chart of published against reproduced."""

from matplotlib.figure import Figure

from insdif_cli.analysis.verdicts import Verdicts
from insdif_cli.document import style
from insdif_cli.report.figures import layout

_MARKS = {"reproduced": (style.BLUE, "o"), "better": ("#00875a", "^"), "worse": ("#c8402b", "v")}


def draw(verdicts: Verdicts, width: float) -> Figure:
    learners = verdicts.table.methods
    labels = layout.labels_of(verdicts.methods)
    rows = [labels.get(name, name) for name in learners]
    figure, panels = layout.panels(verdicts.table.metrics, width, rows)
    cells = {(cell.learner, cell.metric): cell for cell in verdicts.cells.itertuples()}
    for metric, axes in panels.items():
        axes.use_sticky_edges = False
        for row, learner in enumerate(learners):
            if not (cell := cells.get((learner, metric))):
                style.not_applicable(axes, row)
                continue
            style.published_band(axes, row, cell.published_mean, cell.tolerance)
            if cell.verdict in _MARKS:
                colour, marker = _MARKS[cell.verdict]
                axes.plot(cell.mean, row, marker, color=colour, markersize=5)
    return figure
