"""A metric against a swept parameter."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Picture
from insdif_cli.report.figures import style


def pictures(analysis: Analysis) -> Iterator[Picture]:
    sweeps: dict[tuple[str, ...], dict[str, dict[str, Any]]] = {}
    for name, method in analysis.comparison.methods.items():
        if method.swept:
            sweeps.setdefault((method.entry, *method.swept), {})[name] = method.swept
    for dataset, unit, where in style.subjects(analysis):
        caption = f"The mean, and one standard deviation across {unit}s."
        for (entry, *_), swept in sweeps.items():
            draw = partial(_draw, analysis, dataset, swept)
            yield Picture(f"Sweep of {entry}{where}", caption, draw)


def _draw(
    analysis: Analysis, dataset: str, swept: dict[str, dict[str, Any]], width: float
) -> Figure:
    """The parameter with the most values runs across, and the others pick the line."""
    first = next(iter(swept.values()))
    levels = {key: list(dict.fromkeys(str(each[key]) for each in swept.values())) for key in first}
    across = max(levels, key=lambda key: len(levels[key]))
    is_numeric = all(type(each[across]) in (int, float) for each in swept.values())
    lines: dict[str, dict[str, float]] = {}
    for name, setting in swept.items():
        rest = ", ".join(f"{key}={value}" for key, value in setting.items() if key != across)
        place = setting[across] if is_numeric else levels[across].index(str(setting[across]))
        lines.setdefault(rest, {})[name] = place

    figure, panels = style.panels(analysis.comparison.metrics, width, min(2.5, width / 2.2))
    marks = {}
    for metric, axes in panels.items():
        axes.set_xlabel(across)
        values = analysis.values(dataset, metric)
        if not set(swept) <= set(values):
            style.not_applicable(axes, 0.5)
            axes.set(xticks=[], yticks=[])
            continue
        for label, places in lines.items():
            line = values[sorted(places, key=places.__getitem__)]
            x = sorted(places.values())
            means = line.mean().to_numpy()
            spread = line.std().fillna(0).to_numpy()
            (marks[label],) = axes.plot(x, means, "o-", markersize=4)
            colour = marks[label].get_color()
            axes.fill_between(x, means - spread, means + spread, color=colour, alpha=0.12, lw=0)
        if not is_numeric:
            axes.set_xticks(range(len(levels[across])), levels[across], rotation=30, ha="right")
        elif 0 < 50 * x[0] < x[-1]:
            style.log_scale(axes)
    if len(marks) > 1:
        columns = max(1, int(width / 2.5))
        figure.legend(
            marks.values(), marks, loc="outside lower center", ncols=columns, frameon=False
        )
    return figure
