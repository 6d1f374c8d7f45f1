"""Reports on finished runs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from insdif_cli.analysis.analysis import analyse
from insdif_cli.analysis.comparison import Comparison, UnfinishedError, join, selected
from insdif_cli.analysis.published import quoted_rows, read_papers, tables_of
from insdif_cli.api.arguments import AnyPath, listed, log
from insdif_cli.api.report import Report
from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.config.schema import ReportSettings
from insdif_cli.experiment.editions import RECORD
from insdif_cli.experiment.origin import config_folder
from insdif_cli.experiment.storage import run as stored
from insdif_cli.experiment.storage.manifest import MANIFEST
from insdif_cli.experiment.storage.run import Run, missing_from
from insdif_cli.export.request import ExportRequest
from insdif_cli.files import user_path
from insdif_cli.metrics import own
from insdif_cli.metrics.definition import metric_named
from insdif_cli.model.settings import metric_name_of
from insdif_cli.report import checking
from insdif_cli.report.contents import Contents
from insdif_cli.report.insdif2007.tables import own_or_recorded, paper_tables

_DIGITS = 3


def read_run(folder: AnyPath) -> Run:
    """Open a run folder, and change nothing in it.

    Args:
        folder: the run folder; or, if there is none of that name, a bundled record's name.
    """
    path = user_path(folder)
    if path.is_file() and (path.suffix == ".model" or is_zipfile(path)):
        raise InputError(
            f"{path} is a file, and not a run folder. To compare two models, use: "
            "insdif evaluate NEW.model FILE --against OLD.model"
        )
    record = RECORD / Path(folder).name
    is_name = str(folder) == record.name and record.is_dir() and not (path / MANIFEST).exists()
    return stored.read_run(record if is_name else path)


def compare(
    *runs: Run | AnyPath,
    metrics: Sequence[Any] = (),
    by: str | None = None,
    datasets: Sequence[str] = (),
    learners: Sequence[str] = (),
    digits: int | None = None,
    published: AnyPath | Sequence[AnyPath] = (),
    against: str | None = None,
    test: str | None = None,
    alpha: float | None = None,
    holm: bool | None = None,
    check: bool | None = None,
    export: AnyPath | None = None,
    details: bool | None = None,
) -> Report:
    """Report on finished runs, fitting nothing. They share a table where data and splits are equal.

    A run brings its studies. An argument that is not given is taken from its config's `report`.

    Example:
        >>> from insdif_cli import compare
        >>> cells = compare("yeast", metrics=["hamming_loss"]).cells
        >>> cells[cells.best].learner.tolist()
        ['insdif']

    Args:
        runs: runs, their folders, or bundled records. With none, the paper's three tables.
        metrics: those to show; by default the configs' own. "mine.py:mcc" runs that file.
        by: a table for each "dataset", which is the default, or for each "metric".
        datasets: show only these, in this order.
        learners: show only these, in this order.
        digits: the decimals shown, by default 3.
        published: YAML files of figures from papers, to show as marked columns. Those with a
            `tolerance` also get verdicts.
        against: the reference method; by default yours, or else insdif, or else the first.
        test: paired-t, corrected-t or wilcoxon. By default, the corrected t-test within a data set
            and Wilcoxon's across data sets. A paper's tables and claims keep its own test.
        alpha: the significance level, by default 0.05.
        holm: adjust each row's p-values by Holm's method.
        check: raise InsdifError if a cell is worse than the paper's by more than its tolerance.
        export: a folder to write an experiments section to.
        details: also print the tables behind the verdicts on INSDIF's paper. A file has them all.
    """
    contents, request = prepare(
        *runs,
        metrics=metrics,
        by=by,
        datasets=datasets,
        learners=learners,
        digits=digits,
        published=published,
        against=against,
        test=test,
        alpha=alpha,
        holm=holm,
        check=check,
        details=details,
    )
    report = Report(contents, request)
    if export:
        report.export(export)
    if request.settings.check:
        checking.check(contents)
    return report


def prepare(*runs: Run | AnyPath, **arguments: Any) -> tuple[Contents, ExportRequest]:
    """Return the contents of a report, and what was asked for. The arguments are `compare`'s."""
    for name in ("metrics", "datasets", "learners", "published"):
        arguments[name] = listed(arguments.get(name, ()))
    arguments["metrics"] = list(map(metric_name_of, arguments["metrics"]))
    given = {name: value for name, value in arguments.items() if value not in (None, [])}
    named = [each if isinstance(each, Run) else read_run(each) for each in runs]
    found = _with_fresh_metrics(_finished(_with_studies(named)), arguments["metrics"])
    settings = ReportSettings.model_construct(**_report_of(named) | given)
    folders = [each.folder if isinstance(each, Run) else each for each in runs]
    return _contents(found, settings), ExportRequest(folders, given, settings)


def export_run(runs: list[Run], folder: AnyPath | None) -> Path | None:
    """Export runs that have just ended, to this folder or else to the one that a config names."""
    if folder := folder or _report_of(runs).get("export"):
        compare(*runs, export=folder)
    return user_path(folder) if folder else None


def _contents(runs: list[Run], asked: ReportSettings) -> Contents:
    digits = _DIGITS if asked.digits is None else asked.digits
    if digits not in range(13):
        raise InputError(f"digits must be a whole number from 0 to 12, not {digits!r}.")
    metrics = list(map(own.short_name, asked.metrics or ()))
    for name in metrics:
        metric_named(name)
    papers = read_papers(asked.published or ())
    tables = tables_of(papers)
    judged = [metric for table in tables for metric in table.metrics]
    if runs:
        comparisons = join(runs, metrics, judged)
    else:
        comparisons = _of_the_paper(metrics, judged, strict=bool(asked.check))
    comparisons = selected(comparisons, asked.datasets or (), asked.learners or ())
    known = dict.fromkeys(name for each in comparisons for name in each.methods)
    if asked.against not in (None, *known):
        hint = suggest(str(asked.against), known)
        raise InputError(f"--against: there is no learner {asked.against!r}. {hint}")
    analyses = analyse(comparisons, vars(asked), digits=digits, published=quoted_rows(papers))
    return Contents.of(analyses, tables, asked.by or "dataset", bool(asked.details))


def _with_studies(runs: list[Run]) -> list[Run]:
    found: dict[Path, Run] = {}
    for run in runs:
        studies = run.studies
        if len(studies) < len(run.manifest.studies):
            log.warning(
                f"Warning: not all the studies of {run.folder} have been run. Run its config again."
            )
        found |= {each.folder.resolve(): each for each in (run, *studies)}
    return list(found.values())


def _finished(runs: list[Run]) -> list[Run]:
    for run in runs:
        if missing_from(run):
            raise UnfinishedError(run)
    return runs


def _report_of(runs: list[Run]) -> dict[str, Any]:
    """Return what their configs' `report` asks for. An earlier run's wins."""
    settings: dict[str, Any] = {}
    for run in reversed(runs):
        report = dict(run.manifest.config.report)
        folder = config_folder(run) or Path()
        if "export" in report:
            report["export"] = folder / user_path(report["export"])
        if "published" in report:
            paths = {name: folder / user_path(name) for name in report["published"]}
            report["published"] = [path if path.is_file() else n for n, path in paths.items()]
        settings |= report
    return settings


def _with_fresh_metrics(runs: list[Run], metrics: list[str]) -> list[Run]:
    """Load the user's metrics that the caller names, unless the runs have them under that name.

    A column of other code is dropped, so that it is computed again from the trials.
    """
    for use in filter(own.is_own, metrics):
        name = own.short_name(use)
        known = [run.manifest.own_metrics.get(name) for run in runs]
        if not (known and all(each and each.use == use for each in known)):
            own.load(use)
            runs = [_without_metric(run, name) for run in runs]
    return runs


def _without_metric(run: Run, name: str) -> Run:
    others = {key: each for key, each in run.manifest.own_metrics.items() if key != name}
    manifest = run.manifest.model_copy(update={"own_metrics": others})
    return replace(run, manifest=manifest, results=run.results.drop(columns=name, errors="ignore"))


def _of_the_paper(metrics: list[str], judged: list[str], strict: bool) -> list[Comparison]:
    """With `strict`, a run that cannot be read is an error, and not passed over."""
    comparisons = []
    for table in paper_tables().values():
        run, notes = own_or_recorded(table, strict)
        comparisons += join([run], metrics, judged)
        comparisons[-1].notes += notes
    return comparisons
