"""A metric against swept parameters: a curve, or for two of them a heat map."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.document import style
from insdif_cli.document.blocks import Picture
from insdif_cli.experiment.methods.method import Method
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.facts import value_text
from insdif_cli.report.figures import layout
from insdif_cli.report.titles import entry_title

_MOST_PANELS = 8  # in a figure, so that it fits a page at one column's width
_MOST_PRINTED = 6  # the cells across a heat map that have room for their values
Swept = dict[str, dict[str, Any]]  # each method's values
Levels = dict[str, list[Any]]  # each parameter's values


def pictures(analysis: Analysis) -> Iterator[Picture]:
    sweeps: dict[tuple[str, ...], dict[str, Method]] = {}
    for name, method in analysis.comparison.methods.items():
        if method.swept:
            sweeps.setdefault((method.entry, *method.swept), {})[name] = method
    for methods in sweeps.values():
        title = f"Sweep of {entry_title(next(iter(methods.values())), analysis.is_for_print)}"
        swept = {name: method.swept for name, method in methods.items()}
        levels = _levels(swept)
        own = analysis.only(list(methods))
        panels = layout.results_panels(own, list(own.comparison.datasets))
        for start in range(0, len(panels), _MOST_PANELS):
            shown = panels[start : start + _MOST_PANELS]
            if len(levels) == 2:
                legend = "Darker is better, within a panel."
                draw = _heat_maps
            else:
                legend = "The mean, and one standard deviation across splits."
                draw = _curves
            caption = f"{layout.subject_of(shown)}. {legend}"
            yield Picture(title, caption, partial(draw, own, shown, swept, levels))


def _levels(swept: Swept) -> Levels:
    """Return the values of the parameters that vary, with numbers in rising order."""
    levels = {}
    for key in next(iter(swept.values())):
        values = list({str(each[key]): each[key] for each in swept.values()}.values())
        levels[key] = sorted(values) if _are_numbers(values) else values
    return {key: values for key, values in levels.items() if len(values) > 1} or dict(
        [*levels.items()][:1]
    )


def _are_numbers(values: list[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _position(levels: Levels, key: str, setting: dict[str, Any]) -> int:
    return list(map(str, levels[key])).index(str(setting[key]))


def _heat_maps(
    analysis: Analysis, panels: list[layout.Panel], swept: Swept, levels: Levels, width: float
) -> Figure:
    """The parameter with fewer values runs across, where there is less room."""
    down, across = sorted(levels, key=lambda key: -len(levels[key]))
    shape = len(levels[down]), len(levels[across])
    ticks = {key: [style.shortened(value_text(v), 12) for v in levels[key]] for key in levels}
    is_printed = shape[1] <= _MOST_PRINTED and shape[0] <= 2 * _MOST_PRINTED
    is_slanted = shape[1] * max(map(len, ticks[across])) > 16
    height = 0.55 + 0.2 * is_slanted + (0.14 * shape[0] if is_printed else 1)
    figure, grid = style.grid(
        len(panels), width, 1.6 if shape[1] <= 4 or not is_printed else 2.4, height
    )
    for panel, axes in zip(panels, grid, strict=True):
        means = np.full(shape, np.nan)
        for name, mean in analysis.values(panel.dataset, panel.metric).mean().items():
            means[_position(levels, down, swept[name]), _position(levels, across, swept[name])] = (
                mean
            )
        colours = "Blues" if metric_named(panel.metric).sign > 0 else "Blues_r"
        mesh = axes.pcolormesh(np.arange(shape[1]), np.arange(shape[0]), means, cmap=colours)
        if is_printed:
            for (row, column), mean in np.ndenumerate(means):
                text = "N/A" if np.isnan(mean) else f"{mean:.{analysis.digits}f}".removeprefix("0")
                is_dark = sum(mesh.to_rgba(mean)[:3]) < 1.6 and not np.isnan(mean)
                look = {"color": "white" if is_dark else style.INK, "fontsize": "small"}
                axes.text(column, row, text, look, ha="center", va="center")
        else:
            figure.colorbar(mesh, ax=axes).ax.locator_params(nbins=4)
        for axis, key in ((axes.xaxis, across), (axes.yaxis, down)):
            step = 1 if is_printed else 1 + (len(ticks[key]) - 1) // 6
            axis.set_ticks(range(0, len(ticks[key]), step), ticks[key][::step])
        if is_slanted:
            axes.tick_params("x", labelrotation=45, labelrotation_mode="xtick")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set(title=panel.title, xlabel=across, ylabel=down)
    return figure


def _curves(
    analysis: Analysis, panels: list[layout.Panel], swept: Swept, levels: Levels, width: float
) -> Figure:
    """The parameter with the most values runs across, and the others pick the line."""
    across = max(levels, key=lambda key: len(levels[key]))
    is_numeric = _are_numbers(levels[across])
    lines: dict[str, dict[str, float]] = {}
    for name, setting in swept.items():
        rest = ", ".join(f"{key}={value_text(setting[key])}" for key in levels if key != across)
        place = setting[across] if is_numeric else _position(levels, across, setting)
        lines.setdefault(rest, {})[name] = place

    figure, grid = style.grid(len(panels), width, 1.4, 1.4)
    marks = {}
    for panel, axes in zip(panels, grid, strict=True):
        axes.set(title=panel.title, xlabel=across)
        values = analysis.values(panel.dataset, panel.metric)
        if not set(swept) <= set(values):
            style.not_applicable(axes, 0.5)
            axes.set(xticks=[], yticks=[])
            continue
        for number, (label, places) in enumerate(lines.items()):
            line = values[sorted(places, key=places.__getitem__)]
            x = sorted(places.values())
            means = line.mean().to_numpy()
            spread = line.std().fillna(0).to_numpy()
            (marks[label],) = axes.plot(x, means, **style.marked(number))
            colour = marks[label].get_color()
            axes.fill_between(x, means - spread, means + spread, color=colour, alpha=0.12, lw=0)
        if not is_numeric:
            names = [style.shortened(value_text(value)) for value in levels[across]]
            axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
        elif 0 < 50 * x[0] < x[-1]:
            style.log_scale(axes)
    if len(marks) > 1:
        style.legend_above(figure, marks)
    return figure
