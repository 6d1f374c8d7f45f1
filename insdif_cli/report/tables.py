"""The tables of a comparison's results, each with its legend."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.analysis.comparison import Comparison
from insdif_cli.analysis.significance import TEST_TITLES, TOO_FEW
from insdif_cli.document.blocks import Block, Cell, Heading, Legend, Paragraph, Table, TitledTable
from insdif_cli.errors import counted
from insdif_cli.experiment.storage.manifest import DatasetFacts
from insdif_cli.metrics.definition import metric_named

_MARKS = {"better": "+", "worse": "-"}
_JOURNALS_MARKS = {"better": "◦", "worse": "•"}  # a rival that is worse is the reference's win
# A rival's outcomes that are the reference's win, tie and loss.
WIN_TIE_LOSS = ("worse", "level", "better")


def mean_and_std(mean: float, std: float, digits: int = 3) -> str:
    return f"{mean:.{digits}f}" + ("" if pd.isna(std) else f"±{std:.{digits}f}")


def mark_of(analysis: Analysis, outcome: Any) -> str:
    return (_JOURNALS_MARKS if analysis.is_for_print else _MARKS).get(outcome, "")


def marks_explained(analysis: Analysis) -> str:
    if analysis.is_for_print:
        return f"•/◦: {analysis.reference} is significantly better/worse than that method"
    return f"+/- significantly better/worse than {analysis.reference}"


def title_of(comparison: Comparison) -> str:
    names = list(comparison.plain_datasets)
    subject = names[0] if len(names) == 1 else counted(len(names), "data set")
    title = comparison.name if subject == comparison.name else f"{comparison.name} on {subject}"
    protocols = dict.fromkeys(str(data.evaluation) for data in comparison.datasets.values())
    study = f", by {comparison.study}" if comparison.study else ""
    return f"{title}, {' or '.join(protocols)}{study}"


def dataset_table(analysis: Analysis, dataset: str, with_legend: bool = True) -> Iterator[Block]:
    """Yield a table with the metrics down and the methods across."""
    cells = analysis.shown[analysis.shown.dataset == dataset]
    labels = {name: metric_named(name).label for name in analysis.comparison.metrics}
    yield _grid(analysis, cells, "Metric", "metric", labels)
    outcomes = Counter(zip(cells.learner, cells.outcome, strict=True))
    tallies = {n: [outcomes[n, each] for each in WIN_TIE_LOSS] for n in analysis.comparison.methods}
    tested = [f"{'/'.join(map(str, each))} against {n}" for n, each in tallies.items() if any(each)]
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


def metric_table(analysis: Analysis, metric: str) -> Iterator[TitledTable]:
    """Yield a table with the data sets down, the methods across, and their average ranks last."""
    cells = analysis.shown[(analysis.shown.metric == metric) & (analysis.shown.dataset != ALL)]
    labels = {
        name: f"{data.plain_name}, {data.level:g}" if data.study else name
        for name, data in analysis.comparison.datasets.items()
    }
    corner = "Data set, level" if analysis.comparison.study else "Data set"
    table = _grid(analysis, cells, corner, "dataset", labels)
    more = ""
    if result := analysis.rankings.get(metric):
        ranks = rank_cells(result.ranks, table.header[1:])
        table = Table(table.header, [*table.rows, [Cell("Average rank"), *ranks]], has_total=True)
        more = (
            f" Ranks are over {result.n_datasets} data sets; Friedman's p is {result.p_value:.2g}."
        )
        if analysis.is_for_print and result.n_datasets == len(labels):
            more = ""  # the table of ranks has the test
    heading = Heading(metric_named(metric).label, level=2)
    yield TitledTable(heading, table, _legend(analysis, cells, more))


def _grid(
    analysis: Analysis, cells: pd.DataFrame, corner: str, down: str, labels: dict[str, str]
) -> Table:
    columns = list(dict.fromkeys([*analysis.comparison.methods, *cells.learner]))
    found = {(getattr(cell, down), cell.learner): cell for cell in cells.itertuples()}

    def entry(cell: Any) -> Cell:
        if cell is None:
            return Cell("N/A")
        text = mean_and_std(cell.mean, cell.std, analysis.digits)
        return Cell(text, cell.best, mark_of(analysis, cell.outcome))

    rows = [
        [Cell(text), *(entry(found.get((key, n))) for n in columns)] for key, text in labels.items()
    ]
    return Table([corner, *columns], rows)


def rank_cells(ranks: dict[str, float], columns: list[str]) -> list[Cell]:
    best = min(ranks.values())
    return [
        Cell(f"{ranks[n]:.2f}", ranks[n] == best) if n in ranks else Cell("N/A") for n in columns
    ]


def test_title(analysis: Analysis, dataset: str) -> str:
    adjusted = " with Holm's adjustment" if analysis.testing.holm else ""
    return f"{TEST_TITLES[analysis.test_of(dataset)]} at {analysis.testing.alpha:g}{adjusted}"


def unit_of(data: DatasetFacts) -> str:
    """Return what its results are averaged over."""
    if data.evaluation.repeats_seeds:
        return "seed"
    return "fold" if data.evaluation.kind == "cross-validation" else "split"


def _legend(analysis: Analysis, cells: pd.DataFrame, more: str = "") -> Legend | Paragraph:
    dataset = next(iter(cells.dataset), ALL)
    counts = sorted({int(n) for n in cells.n.dropna()})
    sets = analysis.comparison.datasets
    units = {unit_of(sets[name]) if name in sets else "data set" for name in cells.dataset}
    if len(counts) > 1 or len(units) > 1:
        own = " or seeds" if "seed" in units else ""
        what = "the data sets" if dataset == ALL else f"each data set's splits{own}"
        text = f"Mean±std over {what}."
    elif counts == [1]:
        text = "One split, so there is no deviation and no test."
    else:
        text = (
            f"Mean±std over {counted(counts[0], *units)}." if counts else "No method has a value."
        )
    if (cells.outcome.notna() & (cells.outcome != TOO_FEW)).any():
        text += f" {marks_explained(analysis)} ({test_title(analysis, dataset)})."
    if "seed" in units:
        text += " Seeds on one split are not tested, since they share their data."
    return Legend(text + more) if len(analysis.comparison.methods) > 1 else Paragraph(text + more)
