"""How each figure of the HTML page is drawn."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from insdif_cli.metrics import METRICS
from insdif_cli.report.comparison import Column, Comparison
from insdif_cli.report.summary import Ranking
from insdif_cli.report.tables import metric_label
from insdif_cli.report.verdicts import Verdicts

_WIDTH = 11.0  # inches
_BLUE, _GREY, _INK = "#0b62a4", "#c9ced4", "#1c2430"
_VERDICT_STYLES = {
    "reproduced": (_BLUE, "o"),
    "better": ("#00875a", "^"),
    "worse": ("#c8402b", "v"),
}


def _label(name: str, use: str) -> str:
    short = name if len(name) <= 36 else f"{name[:17]}…{name[-18:]}"
    return f"{short} (reconstruction)" if use == "cnmf" else short


def _labels(comparison: Comparison) -> dict[str, str]:
    return {name: _label(name, column.record.use) for name, column in comparison.columns.items()}


def _panels(labels: list[str]) -> tuple[Figure, dict[str, Axes]]:
    """A panel per metric, with a row per label."""
    figure = Figure((_WIDTH, 0.9 + 0.32 * len(labels)), layout="constrained")
    panels = dict(zip(METRICS, figure.subplots(1, len(METRICS), sharey=True), strict=True))
    for metric, axes in panels.items():
        axes.set(title=metric_label(metric), ylim=(len(labels) - 0.5, -0.5))
        axes.set_yticks(range(len(labels)), labels)
        axes.locator_params("x", nbins=4)
        axes.grid(axis="y", color="#eef0f2")
        axes.set_axisbelow(True)
    return figure, panels


def _not_applicable(axes: Axes, row: int) -> None:
    across = axes.get_yaxis_transform()
    axes.text(0.5, row, "N/A", transform=across, ha="center", va="center", color="grey")


def samples(comparison: Comparison, dataset: int | None) -> Figure:
    columns = comparison.columns
    figure, panels = _panels(list(_labels(comparison).values()))
    for metric, axes in panels.items():
        for row, column in enumerate(columns.values()):
            if (values := column.samples(metric, dataset)) is None:
                _not_applicable(axes, row)
                continue
            heights = row + np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]
            axes.plot(values, heights, "o", color=_BLUE, alpha=0.5, markersize=3.5)
            axes.vlines(values.mean(), row - 0.32, row + 0.32, color=_INK)
    return figure


def against_paper(verdicts: Verdicts) -> Figure:
    learners = list(verdicts.table.settings)
    figure, panels = _panels([_label(name, name) for name in learners])
    cells = {(cell.learner, cell.metric): cell for cell in verdicts.cells}
    for metric, axes in panels.items():
        axes.use_sticky_edges = False
        for row, learner in enumerate(learners):
            if not (cell := cells.get((learner, metric))):
                _not_applicable(axes, row)
                continue
            mean, _, margin = cell.published
            axes.barh(row, 2 * margin, 0.5, mean - margin, color=_GREY)
            axes.vlines(mean, row - 0.25, row + 0.25, color=_INK, linewidth=0.8)
            if cell.ours and cell.verdict:
                colour, marker = _VERDICT_STYLES[cell.verdict]
                axes.plot(cell.ours.mean, row, marker, color=colour, markersize=5)
    return figure


def critical_differences(comparison: Comparison, rankings: dict[str, Ranking]) -> Figure:
    labels = _labels(comparison)
    rows, most = -(-len(rankings) // 2), max(len(each.learners) for each in rankings.values())
    figure = Figure((_WIDTH, rows * (1.1 + 0.12 * most)), layout="constrained")
    for place, (metric, (names, result)) in enumerate(rankings.items(), 1):
        axes, count = figure.add_subplot(rows, 2, place), len(names)
        order = np.argsort(result.ranks, stable=True)
        ranks, reach, depth = result.ranks[order], 0, 0.0
        for first in range(count):
            last = np.flatnonzero(ranks <= ranks[first] + result.critical_difference)[-1]
            if last > max(first, reach):
                reach, depth = last, depth + 0.35
                axes.plot(ranks[[first, last]], [depth] * 2, color=_BLUE, linewidth=3, zorder=3)
        for position, index in enumerate(order):
            on_left = position < count / 2
            height = depth + 1 + (position if on_left else count - 1 - position)
            edge, rank = (0.9 if on_left else count + 0.1), ranks[position]
            axes.plot([rank, rank, edge], [0, height, height], color=_INK, linewidth=0.7)
            gap, side = (-4, "right") if on_left else (4, "left")
            name = labels[names[index]]
            axes.annotate(
                name, (edge, height), (gap, 0), textcoords="offset points", ha=side, va="center"
            )
        title = f"{METRICS[metric].title} (CD {result.critical_difference:.2f})"
        axes.set(
            title=title, xticks=range(1, count + 1), yticks=[], ylim=(depth + count / 2 + 1, 0)
        )
        axes.xaxis.tick_top()
        axes.spines[:].set_visible(False)
        axes.spines["top"].set(visible=True, bounds=(1, count))
    return figure


def sweep(columns: list[Column], dataset: int | None) -> Figure:
    settings = [list(column.record.swept.values()) for column in columns]
    is_numeric = all(len(each) == 1 and type(each[0]) in (int, float) for each in settings)
    places = np.array([each[0] for each in settings] if is_numeric else range(len(columns)))
    order = np.argsort(places)
    figure = Figure((_WIDTH, 2.5), layout="constrained")
    for metric, axes in zip(METRICS, figure.subplots(1, len(METRICS)), strict=True):
        axes.set(title=metric_label(metric), xlabel=", ".join(columns[0].record.swept))
        found = [column.samples(metric, dataset) for column in columns]
        if any(each is None for each in found):
            axes.text(0.5, 0.5, "N/A", transform=axes.transAxes, ha="center", color="grey")
            axes.set(xticks=[], yticks=[])
            continue
        values = np.array(found)[order]
        means = values.mean(axis=1)
        spread = values.std(axis=1, ddof=1) if values.shape[1] > 1 else 0
        axes.fill_between(
            places[order], means - spread, means + spread, color=_BLUE, alpha=0.12, linewidth=0
        )
        axes.plot(places[order], means, "o-", color=_BLUE, markersize=4)
        if not is_numeric:
            axes.set_xticks(
                places, [", ".join(map(str, each)) for each in settings], rotation=30, ha="right"
            )
        elif 0 < 50 * places.min() < places.max():
            _log_scale(axes)
    return figure


def time_against_accuracy(comparison: Comparison) -> Figure | None:
    labels, points = _labels(comparison), []
    for metric in ("average_precision", "hamming_loss"):  # the first that any learner has
        for name, column in comparison.columns.items():
            if (accuracy := column.samples(metric)) is not None:
                spent = column.values("fit_seconds") + column.values("predict_seconds")
                points.append((accuracy.mean(), spent.mean(), labels[name]))
        if points:
            break
    else:
        return None
    figure = Figure((_WIDTH, max(3.0, 0.25 * len(points))), layout="constrained")
    axes = figure.subplots()
    points.sort(reverse=True)
    marks = [
        axes.plot(seconds, accuracy, marker, markersize=7)[0]
        for (accuracy, seconds, _), marker in zip(points, cycle("os^Dv<>PX"), strict=False)
    ]
    axes.legend(
        marks,
        [name for *_, name in points],
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
    )
    axes.set(xlabel="Seconds", ylabel=metric_label(metric))
    _log_scale(axes)
    return figure


def _log_scale(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("{x:.2g}" if high < 3 * low else "")
