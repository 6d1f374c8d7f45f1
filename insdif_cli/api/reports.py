"""Reports on finished runs."""

from collections.abc import Sequence

from insdif_cli.api.arguments import AnyPath, listed
from insdif_cli.api.runs import read_run
from insdif_cli.errors import InputError
from insdif_cli.experiment.storage.run import Run, missing_from
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report import report as reports
from insdif_cli.report.analysis import analyse
from insdif_cli.report.comparison import Comparison, UnfinishedError, join, selected
from insdif_cli.report.export.request import ExportRequest
from insdif_cli.report.paper.insdif2007 import LEARNER, own_or_recorded, paper_tables
from insdif_cli.report.published import quoted_rows, read_papers, tables_of
from insdif_cli.report.report import Report
from insdif_cli.report.significance import Testing


def compare(
    *runs: Run | AnyPath,
    metrics: Sequence[str] = (),
    by: str = "dataset",
    datasets: Sequence[str] = (),
    learners: Sequence[str] = (),
    digits: int = 3,
    published: AnyPath | Sequence[AnyPath] = (),
    against: str | None = None,
    test: str | None = None,
    alpha: float = 0.05,
    holm: bool = False,
    check: bool = False,
    export: AnyPath | None = None,
    details: bool = False,
) -> Report:
    """Report on finished runs, fitting nothing. They share a table where data and splits are equal.

    Example:
        >>> from insdif_cli import compare
        >>> cells = compare("yeast", metrics=["hamming_loss"]).cells
        >>> cells[cells.best].learner.tolist()
        ['insdif']

    Args:
        runs: runs, their folders, or bundled records. With none, the paper's three tables.
        metrics: those to show; by default the configs' own.
        by: a table for each "dataset", or for each "metric".
        datasets: show only these, in this order.
        learners: show only these, in this order.
        digits: the decimals shown.
        published: YAML files of figures from papers, to show as marked columns. Those with a
            `tolerance` also get verdicts.
        against: the reference method; by default insdif, or else the first.
        test: paired-t, corrected-t or wilcoxon. By default, the corrected t-test within a data set
            and Wilcoxon's across data sets. A paper's tables and claims keep its own test.
        alpha: the significance level.
        holm: adjust each row's p-values by Holm's method.
        check: raise InsdifError if a cell is worse than the paper's by more than its tolerance.
        export: a folder to write an experiments section to.
        details: also print the tables behind the verdicts on INSDIF's paper. A file has them all.
    """
    testing = Testing(test, alpha, holm)
    metrics = listed(metrics)
    for name in metrics:
        metric_named(name)
    if digits not in range(13):
        raise InputError(f"digits must be a whole number from 0 to 12, not {digits!r}.")
    papers = read_papers(listed(published))
    tables = tables_of(papers)
    judged = [metric for table in tables for metric in table.metrics]
    if runs:
        comparisons = _joined(runs, metrics, judged)
    else:
        comparisons = _of_the_paper(metrics, judged, strict=check)
    comparisons = selected(comparisons, listed(datasets), listed(learners))
    quoted = quoted_rows(papers)
    analyses = analyse(comparisons, testing, LEARNER, against, digits=digits, published=quoted)
    flags = {
        "metric": metrics,
        "dataset": listed(datasets),
        "learner": listed(learners),
        "published": listed(published),
        "against": listed(against or ()),
        "test": listed(test or ()),
        "digits": [] if digits == 3 else [digits],
        "alpha": [] if alpha == Testing.alpha else [alpha],
    }
    folders = [each.folder if isinstance(each, Run) else each for each in runs]
    report = Report(analyses, by, tables, ExportRequest(folders, flags, holm), details)
    if export:
        report.export(export)
    if check:
        reports.check(report)
    return report


def _joined(
    runs: Sequence[Run | AnyPath], metrics: list[str], judged: list[str]
) -> list[Comparison]:
    given = [each if isinstance(each, Run) else read_run(each) for each in runs]
    for each in given:
        if missing_from(each):
            raise UnfinishedError(each)
    return join(given, metrics, judged)


def _of_the_paper(metrics: list[str], judged: list[str], strict: bool) -> list[Comparison]:
    """With `strict`, a run that cannot be read is an error, and not passed over."""
    comparisons = []
    for table in paper_tables().values():
        run, notes = own_or_recorded(table, strict)
        comparisons += join([run], metrics, judged)
        comparisons[-1].notes += notes
    return comparisons
