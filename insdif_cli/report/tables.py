"""The tables of a comparison, each with its legend."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from insdif_cli.errors import counted, listing
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.analysis import ALL, Analysis
from insdif_cli.report.comparison import Comparison
from insdif_cli.report.document import Block, Cell, Heading, Legend, Paragraph, Table
from insdif_cli.report.significance import TEST_TITLES, TOO_FEW

_MARKS = {"better": "+", "worse": "-"}
_RECORD = ("worse", "level", "better")  # a rival's outcomes that are the reference's win, tie, loss


def mean_and_std(mean: float, std: float, digits: int = 3) -> str:
    return f"{mean:.{digits}f}" + ("" if pd.isna(std) else f"±{std:.{digits}f}")


def title_of(comparison: Comparison) -> str:
    names = list(comparison.datasets)
    subject = names[0] if len(names) == 1 else counted(len(names), "data set")
    title = comparison.name if subject == comparison.name else f"{comparison.name} on {subject}"
    protocols = dict.fromkeys(str(data.evaluation) for data in comparison.datasets.values())
    return f"{title}, {' or '.join(protocols)}"


def dataset_table(analysis: Analysis, dataset: str, with_legend: bool = True) -> Iterator[Block]:
    """Yield a table with the metrics down and the methods across."""
    cells = analysis.shown[analysis.shown.dataset == dataset]
    labels = {name: metric_named(name).label for name in analysis.comparison.metrics}
    yield _grid(analysis, cells, "Metric", "metric", labels)
    outcomes = Counter(zip(cells.learner, cells.outcome, strict=True))
    records = {n: [outcomes[n, each] for each in _RECORD] for n in analysis.comparison.methods}
    tested = [f"{'/'.join(map(str, each))} against {n}" for n, each in records.items() if any(each)]
    if with_legend:
        yield _legend(analysis, cells)
    if tested:
        yield Paragraph(f"Win/tie/loss of {analysis.reference}: {', '.join(tested)}.")


def dataset_tables(analysis: Analysis) -> Iterator[Block]:
    protocol = None
    for name, data in analysis.comparison.datasets.items():
        yield Heading(name, level=2)
        yield from dataset_table(analysis, name, with_legend=data.evaluation != protocol)
        protocol = data.evaluation


def metric_table(analysis: Analysis, metric: str) -> Iterator[Block]:
    """Yield a table with the data sets down, the methods across, and their average ranks last."""
    cells = analysis.shown[(analysis.shown.metric == metric) & (analysis.shown.dataset != ALL)]
    table = _grid(
        analysis, cells, "Data set", "dataset", {n: n for n in analysis.comparison.datasets}
    )
    more = ""
    if result := analysis.rankings.get(metric):
        ranks = _ranks(result.ranks, table.header[1:])
        table = Table(table.header, [*table.rows, [Cell("Average rank"), *ranks]], has_total=True)
        more = (
            f" Ranks are over {result.n_datasets} data sets; Friedman's p is {result.p_value:.2g}."
        )
    yield Heading(metric_named(metric).label, level=2)
    yield table
    yield _legend(analysis, cells, more)


def rank_table(analysis: Analysis) -> Iterator[Block]:
    if not analysis.rankings:
        return
    learners = list(analysis.comparison.methods)
    rows = []
    for metric, result in analysis.rankings.items():
        tests = f"{result.p_value:.2g}", f"{analysis.critical_difference(metric):.2f}"
        title = metric_named(metric).title
        if result.n_datasets < len(analysis.comparison.datasets):
            title += f" ({result.n_datasets} sets)"
        rows.append([Cell(title), *_ranks(result.ranks, learners), *map(Cell, tests)])
    rule = "Two ranks differ if they are more than CD apart, Nemenyi's"
    if analysis.is_control:
        rule = (
            f"A rank differs from {analysis.reference}'s if they are more than CD apart, the "
            "Bonferroni-Dunn"
        )
    yield Heading("Average ranks", level=2)
    yield Table(["Metric", *learners, "p", "CD"], rows)
    yield Legend(
        f"Rank 1 is best. p is from Friedman's test. {rule} critical difference at "
        f"{analysis.testing.alpha:g}."
    )


def record_table(analysis: Analysis) -> Iterator[Block]:
    """Yield the reference's wins, ties and losses over the data sets."""
    cells, reference = analysis.cells, analysis.reference
    merits = cells[cells.learner == reference].set_index(["dataset", "metric"]).merit
    rivals = cells[cells.learner != reference].join(
        merits.rename("bar"), ["dataset", "metric"], "inner"
    )
    if analysis.whole != ALL or rivals.empty:
        return
    by_value = (rivals.merit - rivals.bar).map(lambda gain: _RECORD[1 + (gain > 0) - (gain < 0)])
    rivals = rivals.assign(outcome=rivals.outcome.astype(object).fillna(by_value))
    sets, across = rivals[rivals.dataset != ALL], rivals[(rivals.dataset == ALL) & (rivals.n > 1)]
    counts = Counter(zip(sets.metric, sets.learner, sets.outcome, strict=True))
    marks = {(c.metric, c.learner): _MARKS.get(c.outcome, "") for c in across.itertuples()}

    def entry(metric: str, name: str) -> Cell:
        place = metric, name
        record = [counts[*place, outcome] for outcome in _RECORD]
        return Cell("/".join(map(str, record)) if any(record) else "N/A", mark=marks.get(place, ""))

    names = [name for name in analysis.comparison.methods if name != reference]
    metrics = analysis.comparison.metrics
    rows = [[Cell(metric_named(m).title), *(entry(m, name) for name in names)] for m in metrics]
    how = (
        [f"by the {_test(analysis, next(iter(sets.dataset)))} of its splits"]
        if (sets.n > 1).any()
        else []
    )
    if (sets.n == 1).any():
        how.append("by the figures shown, untested, where it has one split")
    decided = (
        f"The data sets that {reference} wins, ties and loses, each decided {', or '.join(how)}."
    )
    test = _test(analysis, ALL)
    overall = f"+/- the rival is significantly better/worse across data sets ({test})."
    if (across.outcome == TOO_FEW).all():
        overall = "The data sets are too few for a test across them."
    yield Heading(f"Win/tie/loss of {reference}", level=2)
    yield Table(["Metric", *names], rows)
    yield Paragraph(f"{decided} {overall}")


def time_table(analysis: Analysis) -> Iterator[Block]:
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
    yield Heading("Times", level=2)
    yield Table.of_text(["Data set", *comparison.methods], rows)
    yield Paragraph(f"{text} Processor: {listing(sorted({cpu for cpu, _ in machines}))}.")


def statistics_table(analysis: Analysis) -> Iterator[Block]:
    rows = [
        [
            name,
            *(f"{count:,}" for count in (data.examples, data.features, data.labels)),
            f"{data.cardinality:.3f}",
            f"{data.cardinality / data.labels:.3f}",
            f"{data.label_sets:,}" if data.label_sets else "N/A",
        ]
        for name, data in analysis.comparison.datasets.items()
    ]
    header = ["Data set", "Examples", "Features", "Labels", "Cardinality", "Density", "Label sets"]
    yield Heading("Data sets", level=2)
    yield Table.of_text(header, rows)
    yield Paragraph(
        "Cardinality is the mean number of labels an example, and density that over the number of "
        "labels. Label sets are the distinct ones. A nominal feature counts once for each value."
    )


def _grid(
    analysis: Analysis, cells: pd.DataFrame, corner: str, down: str, labels: dict[str, str]
) -> Table:
    columns = list(dict.fromkeys([*analysis.comparison.methods, *cells.learner]))
    found = {(getattr(cell, down), cell.learner): cell for cell in cells.itertuples()}

    def entry(cell: Any) -> Cell:
        if cell is None:
            return Cell("N/A")
        text = mean_and_std(cell.mean, cell.std, analysis.digits)
        return Cell(text, cell.best, _MARKS.get(cell.outcome, ""))

    rows = [
        [Cell(text), *(entry(found.get((key, n))) for n in columns)] for key, text in labels.items()
    ]
    return Table([corner, *columns], rows)


def _ranks(ranks: dict[str, float], columns: list[str]) -> list[Cell]:
    best = min(ranks.values())
    return [
        Cell(f"{ranks[n]:.2f}", ranks[n] == best) if n in ranks else Cell("N/A") for n in columns
    ]


def _seconds(value: float) -> str:
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.995 else f"{value:.2f}"


def _test(analysis: Analysis, dataset: str) -> str:
    adjusted = ", Holm-adjusted" if analysis.testing.holm else ""
    return f"{TEST_TITLES[analysis.test_of(dataset)]} at {analysis.testing.alpha:g}{adjusted}"


def _legend(analysis: Analysis, cells: pd.DataFrame, more: str = "") -> Block:
    dataset = next(iter(cells.dataset), ALL)
    counts = sorted({int(n) for n in cells.n.dropna()})
    known = analysis.comparison.datasets.get(dataset)
    unit = (
        "data set"
        if not known
        else "fold"
        if known.evaluation.kind == "cross-validation"
        else "split"
    )
    if len(counts) > 1:
        text = "Mean±std over each data set's splits." if known else "Mean±std over the data sets."
    elif counts == [1]:
        text = "One split, so there is no deviation and no test."
    else:
        text = f"Mean±std over {counted(counts[0], unit)}." if counts else "No method has a value."
    if (cells.outcome.notna() & (cells.outcome != TOO_FEW)).any():
        test = _test(analysis, dataset)
        text += f" +/- significantly better/worse than {analysis.reference} ({test})."
    return (Legend if len(analysis.comparison.methods) > 1 else Paragraph)(text + more)
