"""The tables that describe an experiment: its times, its data sets and its tuned values."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.document.blocks import Heading, Paragraph, Table, TitledTable
from insdif_cli.errors import listing


def time_table(analysis: Analysis) -> Iterator[TitledTable]:
    comparison = analysis.comparison
    means = comparison.results.groupby(["dataset", "learner"])[
        ["fit_seconds", "predict_seconds"]
    ].mean()
    texts = {at: " / ".join(map(_seconds, pair)) for at, *pair in means.dropna().itertuples()}
    rows = [
        [d, *(texts.get((d, n), "N/A") for n in comparison.methods)] for d in comparison.datasets
    ]
    text = "Mean seconds to fit / to predict a split, with one thread. Fitting includes any tuning."
    machines = set(zip(comparison.results.cpu, comparison.results.is_recorded, strict=True))
    if len(machines) > 1:
        text += " The runs come from different machines, so their times do not compare."
    yield TitledTable(
        Heading("Times", level=2),
        Table.of_text(["Data set", *comparison.methods], rows),
        Paragraph(f"{text} Processor: {listing(sorted({cpu for cpu, _ in machines}))}."),
    )


def selector_time_table(analysis: Analysis) -> Iterator[TitledTable]:
    comparison = analysis.over_levels.comparison
    if "select_seconds" not in comparison.results:
        return
    means = comparison.results.groupby(["dataset", "learner"]).select_seconds.mean().dropna()
    methods = [name for name in comparison.methods if name in means.index.unique("learner")]
    rows = [
        [data, *(_seconds(means[data, n]) if (data, n) in means else "N/A" for n in methods)]
        for data in comparison.datasets
    ]
    text = "Mean seconds to rank a split's features, once for all levels and classifiers."
    if comparison.results.is_recorded.nunique() > 1:
        text += " The runs come from different machines, so their times do not compare."
    if methods:
        table = Table.of_text(["Data set", *methods], rows)
        yield TitledTable(Heading("Selectors' times", level=2), table, Paragraph(text))


def statistics_table(analysis: Analysis) -> Iterator[TitledTable]:
    rows = [
        [
            name,
            *(f"{count:,}" for count in (data.examples, data.features, data.labels)),
            f"{data.cardinality:.3f}",
            f"{data.cardinality / data.labels:.3f}",
            f"{data.label_sets:,}" if data.label_sets else "N/A",
        ]
        for name, data in analysis.comparison.plain_datasets.items()
    ]
    header = ["Data set", "Examples", "Features", "Labels", "Cardinality", "Density", "Label sets"]
    legend = Paragraph(
        "Cardinality is the mean number of labels an example, and density that over the number of "
        "labels. Label sets are the distinct ones. A nominal feature counts once for each value."
    )
    yield TitledTable(Heading("Data sets", level=2), Table.of_text(header, rows), legend)


def tuned_table(analysis: Analysis) -> Iterator[TitledTable]:
    """Yield the value that each parameter took most often on each data set."""
    comparison = analysis.comparison
    tuned = comparison.results[comparison.results.tuned != ""]
    chosen: dict[tuple[str, str], dict[str, Counter[str]]] = {
        (name, parameter): {}
        for name, method in comparison.methods.items()
        for parameter in method.grid
    }
    for trial in tuned.itertuples():
        for parameter, value in json.loads(trial.tuned).items():
            by_dataset = chosen.setdefault((trial.learner, parameter), {})
            by_dataset.setdefault(trial.dataset, Counter())[value_text(value)] += 1

    ran = set(zip(comparison.results.learner, comparison.results.dataset, strict=True))

    def entry(counts: Counter[str] | None, has_run: bool) -> str:
        if not counts:
            return "untuned" if has_run else "N/A"
        ((value, count),) = counts.most_common(1)
        return f"{value} ({count})" if counts.total() > 1 else value

    rows = [
        [name, parameter, *(entry(found.get(d), (name, d) in ran) for d in comparison.datasets)]
        for (name, parameter), found in chosen.items()
    ]
    if rows:
        table = Table.of_text(["Method", "Parameter", *comparison.datasets], rows, n_names=2)
        legend = Paragraph(
            "Each split is tuned on its own training part. This is the value chosen most often, "
            "with the number of splits that chose it."
        )
        yield TitledTable(Heading("Tuned values", level=2), table, legend)


def value_text(value: Any) -> str:
    """Return a parameter's value, short enough for a table or an axis."""
    if isinstance(value, dict) and "use" in value:
        inner = listing(f"{k}={value_text(v)}" for k, v in (value.get("params") or {}).items())
        return str(value["use"]).rpartition(":")[2] + (f"({inner})" if inner else "")
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _seconds(value: float) -> str:
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.995 else f"{value:.2f}"
