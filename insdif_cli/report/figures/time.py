"""What each learner's accuracy costs."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.document import style
from insdif_cli.document.blocks import Picture
from insdif_cli.errors import listing
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.figures import layout


def pictures(analysis: Analysis) -> Iterator[Picture]:
    """Times from two machines do not compare, so each machine gets a chart of its own."""
    metric = analysis.lead_metric
    if metric is None or analysis.comparison.study:
        return
    values = analysis.values(analysis.whole, metric)
    trials = analysis.comparison.results.dropna(subset="fit_seconds")  # imported ones have no time
    trials = trials[trials.learner.isin(values.columns)]
    if analysis.whole == ALL:  # the data sets that all of them ran on
        trials = trials[trials.dataset.isin(values.index)]
    counts = trials.learner.value_counts()
    machines = trials.groupby(["is_recorded", "cpu"])
    for (_, cpu), timed in machines:
        whole = [
            name for name, count in timed.learner.value_counts().items() if count == counts[name]
        ]
        if len(whole) < min(2, len(machines)):
            continue
        caption = f"Mean seconds to fit and predict a split, on one core ({cpu})."
        if others := [name for name in values if name in counts and name not in whole]:
            caption += f" Left out, since they were timed on another machine: {listing(others)}."
        seconds = (timed.fit_seconds + timed.predict_seconds).groupby(timed.learner).mean()
        draw = partial(_draw, analysis, metric, values[whole].mean(), seconds)
        yield Picture("Time against accuracy", caption, draw)


def _draw(
    analysis: Analysis, metric: str, means: pd.Series, spent: pd.Series, width: float
) -> Figure:
    means = means.sort_values(ascending=False)
    labels = layout.labels_of(analysis.comparison.methods, round(5 * width))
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
