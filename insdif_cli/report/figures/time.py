"""What each learner's accuracy costs."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

from matplotlib.figure import Figure

from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Picture
from insdif_cli.report.figures import style


def pictures(analysis: Analysis) -> Iterator[Picture]:
    metrics = sorted(analysis.comparison.metrics, key=lambda name: name != "average_precision")
    shown = [name for name in metrics if not analysis.values(analysis.whole, name).empty]
    if shown and analysis.comparison.results.fit_seconds.count():
        caption = "Mean seconds to fit and predict a split, on one core of the machine that ran it."
        yield Picture("Time against accuracy", caption, partial(_draw, analysis, shown[0]))


def _draw(analysis: Analysis, metric: str, width: float) -> Figure:
    values, trials = analysis.values(analysis.whole, metric), analysis.comparison.results
    if not analysis.whole:  # the data sets that all of them ran on
        trials = trials[trials.dataset.isin(values.index)]
    spent = (trials.fit_seconds + trials.predict_seconds).groupby(trials.learner).mean()
    means, labels = (
        values.mean().sort_values(ascending=False),
        style.labels_of(analysis.comparison.methods, round(5 * width)),
    )
    means = means[spent[means.index].notna().to_numpy()]  # imported outputs have no time
    figure = Figure((width, max(min(3.0, width * 0.7), 0.25 * len(means))), layout="constrained")
    axes = figure.subplots()
    marks = [
        axes.plot(spent[name], mean, marker, markersize=7)[0]
        for (name, mean), marker in zip(means.items(), cycle("os^Dv<>PX"), strict=False)
    ]
    figure.legend(marks, means.index.map(labels), loc="outside right upper", frameon=False)
    axes.set(xlabel="Seconds", ylabel=metric_named(metric).label)
    style.log_scale(axes)
    return figure
