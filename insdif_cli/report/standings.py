"""The tables that sum a comparison up: average ranks, and wins, ties and losses."""

from collections.abc import Iterator

import pandas as pd

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.analysis.friedman import Friedman
from insdif_cli.analysis.significance import TOO_FEW
from insdif_cli.document.blocks import Cell, Heading, Legend, Paragraph, Table, TitledTable
from insdif_cli.errors import listing
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.tables import WIN_TIE_LOSS, mark_of, marks_explained, rank_cells, test_title


def rank_table(analysis: Analysis) -> Iterator[TitledTable]:
    if not analysis.rankings:
        return
    learners = list(analysis.comparison.methods)
    rows = []
    for metric, result in analysis.rankings.items():
        title = metric_named(metric).title
        if result.n_datasets < len(analysis.comparison.datasets):
            title += f" ({result.n_datasets} sets)"
        critical = f"{analysis.critical_difference(metric):.2f}" if result.rejects else "N/A"
        figures = [f"{result.p_value:.2g}", *_f_and_its_critical_value(result), critical]
        rows.append([Cell(title), *rank_cells(result.ranks, learners), *map(Cell, figures)])
    yield TitledTable(
        Heading("Average ranks", level=2),
        Table(["Metric", *learners, "p", "F", "Critical F", "CD"], rows),
        Legend(" ".join(_ranks_explained(analysis))),
    )


def _f_and_its_critical_value(result: Friedman) -> list[str]:
    """On few data sets F's distribution does not hold, and it can claim what p does not."""
    if result.f_statistic is None or (result.f_statistic > result.f_critical) != result.rejects:
        return ["N/A", "N/A"]
    return [f"{result.f_statistic:.2f}", f"{result.f_critical:.2f}"]


def _ranks_explained(analysis: Analysis) -> Iterator[str]:
    results = analysis.rankings.values()
    alpha = analysis.testing.alpha
    yield f"Rank 1 is best. p is from Friedman's test{how_friedmans_p_was_found(analysis)}."
    yield "F is its statistic in Iman and Davenport's form."
    if any("N/A" in _f_and_its_critical_value(each) for each in results):
        yield "It is left out where it is too rough an approximation."
    if not any(each.rejects for each in results):
        yield f"No p is below {alpha:g}, so these ranks show no difference among the methods."
        return
    yield f"The methods differ if p is below {alpha:g}."
    if analysis.is_control:
        yield (
            f"Only then does a rank differ from {analysis.reference}'s, if they are more than CD "
            "apart, the Bonferroni-Dunn critical difference."
        )
    else:
        yield (
            "Only then do two ranks differ, if they are more than CD apart, Nemenyi's critical "
            "difference."
        )


def how_friedmans_p_was_found(analysis: Analysis) -> str:
    """Return words to follow the test's name. The usual approximation needs none."""
    methods = {each.p_method for each in analysis.rankings.values()}
    if methods == {"chi-square"}:
        return ""
    if methods == {"exact"}:
        return ", by its exact distribution"
    where = " where the data sets are few" if "chi-square" in methods else ""
    return f", by permuting the ranks{where}"


def win_tie_loss_table(analysis: Analysis) -> Iterator[TitledTable]:
    """Yield the reference's wins, ties and losses, by metric or by a study's level."""
    rivals = _outcomes(analysis)
    if analysis.whole != ALL or rivals.empty:
        return
    comparison = analysis.comparison
    sets = rivals[rivals.dataset != ALL]
    across = rivals[(rivals.dataset == ALL) & (rivals.n > 1)]
    marks = {(c.metric, c.learner): mark_of(analysis, c.outcome) for c in across.itertuples()}
    names = [name for name in comparison.methods if name != analysis.reference]

    def row(title: str, cases: pd.DataFrame, metric: str = "") -> list[Cell]:
        each = (
            Cell(_count(cases[cases.learner == n]), mark=marks.get((metric, n), "")) for n in names
        )
        total = Cell(_count(cases[~cases.learner.isin(analysis.counted_apart)]))
        return [Cell(title), *each, *([total] if len(names) > 1 else ())]

    if comparison.study:
        levels = sets.dataset.map(lambda name: comparison.datasets[name].level)
        rows = [row(f"{level:g}", sets[levels == level]) for level in comparison.levels]
    else:
        rows = [row(metric_named(m).title, sets[sets.metric == m], m) for m in comparison.metrics]
    has_total = len(rows) > 1
    if has_total:
        rows.append(row("Total", sets))
    header = ["Level" if comparison.study else "Metric", *names, *(["Total"] if names[1:] else ())]
    yield TitledTable(
        Heading(f"Win/tie/loss of {analysis.reference}", level=2),
        Table(header, rows, has_total=has_total),
        Paragraph(_explained(analysis, sets, across)),
    )


def _outcomes(analysis: Analysis) -> pd.DataFrame:
    """Return the rivals' cells. Where there is no test, the figures shown decide the outcome."""
    cells = analysis.cells
    reference = analysis.reference
    merits = cells[cells.learner == reference].set_index(["dataset", "metric"]).merit
    rivals = cells[cells.learner != reference]
    rivals = rivals.join(merits.rename("bar"), ["dataset", "metric"], "inner")
    by_value = (rivals.merit - rivals.bar).map(
        lambda gain: WIN_TIE_LOSS[1 + (gain > 0) - (gain < 0)]
    )
    return rivals.assign(outcome=rivals.outcome.astype(object).fillna(by_value))


def _count(cases: pd.DataFrame) -> str:
    counts = [(cases.outcome == outcome).sum() for outcome in WIN_TIE_LOSS]
    return "/".join(map(str, counts)) if any(counts) else "N/A"


def _explained(analysis: Analysis, sets: pd.DataFrame, across: pd.DataFrame) -> str:
    how = []
    if sets.p_value.notna().any():
        how.append(f"on its splits by the {test_title(analysis, next(iter(sets.dataset)))}")
    if sets.p_value.isna().any():
        how.append("by the figures shown, untested, where it has one split")
    cases = "pairs of a data set and a metric" if analysis.comparison.study else "data sets"
    text = (
        f"The {cases} that {analysis.reference} wins, ties and loses, each decided "
        f"{', or '.join(how)}."
    )
    if analysis.counted_apart and len(analysis.comparison.methods) > 2:
        text += f" The last column leaves out {listing(analysis.counted_apart, 30)}."
    if analysis.comparison.study:
        return text
    if (across.outcome == TOO_FEW).all():
        return f"{text} The data sets are too few for a test across them."
    return f"{text} {marks_explained(analysis)} across data sets ({test_title(analysis, ALL)})."
