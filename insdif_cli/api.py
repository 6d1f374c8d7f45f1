"""The one entry, for Python and for the command line."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from insdif_cli.datasets.catalog.download import OnProgress
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.runner import Conclusion, carry_out
from insdif_cli.experiment.storage import run as stored
from insdif_cli.experiment.storage.folder import RECORD, check_is_ours, default_folder
from insdif_cli.experiment.storage.manifest import MANIFEST
from insdif_cli.experiment.storage.run import Run, missing_from
from insdif_cli.experiment.workers import cluster, pool
from insdif_cli.files import user_path
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report import report as reports
from insdif_cli.report.analysis import analyse
from insdif_cli.report.comparison import UnfinishedError, join, own_part, selected
from insdif_cli.report.paper.collect import own_or_recorded
from insdif_cli.report.paper.published import paper_tables
from insdif_cli.report.quoted import read_quoted
from insdif_cli.report.report import Report
from insdif_cli.report.significance import Testing

if TYPE_CHECKING:
    from insdif_cli.experiment.storage.model_file import Model

AnyPath = str | os.PathLike[str]


def run(
    config: AnyPath | Mapping[str, Any],
    *,
    out: AnyPath | None = None,
    learners: Sequence[str] = (),
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    force: bool = False,
) -> Run:
    """Run an experiment. Trials that its folder already holds are reused.

    Args:
        config: a bundled name, a path, or a dict with the YAML's keys. In a dict, a data set may
            be {"name", "features", "labels"}, of shapes (examples, features) and
            (examples, labels), and a learner's `use` may be a class or an estimator.
        out: the run folder, by default results/NAME.
        learners: run only these columns. Other finished ones stay.
        seed: in place of the config's.
        jobs: the cores to use, by default all. No result depends on it.
        scheduler: the address of a dask.distributed cluster to send the trials to.
        timeout: the seconds that a trial may take, in place of the config's.
        force: refit stored trials, and write even to a folder that holds something else.

    Raises:
        InsdifError: a trial failed. The others are stored.
    """
    (conclusion,) = carry_out_all(
        plans_of([config], out, learners, seed=seed, timeout=timeout), jobs, scheduler, force
    )
    if conclusion.failures:
        raise InsdifError("\n\n".join([*conclusion.errors(), conclusion.summary()]))
    return conclusion.run


def read_run(folder: AnyPath) -> Run:
    """Open a run folder, and change nothing in it.

    Args:
        folder: the run folder; or, if there is none of that name, a bundled record's name.
    """
    path, record = user_path(folder), RECORD / Path(folder).name
    is_name = str(folder) == record.name and record.is_dir() and not (path / MANIFEST).exists()
    return stored.read_run(record if is_name else path)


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
) -> Report:
    """Report on finished runs, fitting nothing. They share a table where data and splits are equal.

    Args:
        runs: runs, their folders, or bundled records. With none, the paper's three tables.
        metrics: those to show; by default the configs' own.
        by: a table for each "dataset", or for each "metric".
        datasets: show only these, in this order.
        learners: show only these, in this order.
        digits: the decimals shown.
        published: YAML files of figures quoted from papers, to show as marked columns.
        against: the reference learner; by default insdif, or else the first.
        test: paired-t, corrected-t or wilcoxon. By default, the paired t-test within a data set and
            Wilcoxon's across data sets.
        alpha: the significance level.
        holm: adjust each row's p-values by Holm's method.
        check: raise InsdifError if a cell is worse than the paper's by more than its tolerance.
        export: a folder to write an experiments section to.
    """
    shown = Shown(metrics, by, datasets, learners, digits, published)
    report = report_on(runs, shown, Testing(test, alpha, holm), against, strict=check)
    if export:
        report.export(export)
    if check:
        reports.check(report)
    return report


def load_model(path: AnyPath) -> "Model":
    """Open a model that `insdif train` saved. It holds no pickle, so this runs no code.

    Args:
        path: the model file.
    """
    from insdif_cli.experiment.storage import model_file

    return model_file.load_model(user_path(path))


def plans_of(
    configs: Sequence[Any],
    out: AnyPath | None,
    only: Sequence[str],
    on_download: OnProgress | None = None,
    **overrides: Any,
) -> list[Plan]:
    loaded, only = [load_config(each, **overrides) for each in configs], _listed(only)
    folders = [user_path(out) if out else default_folder(each.name) for each in loaded]
    if len(set(folders)) < len(folders):
        raise InputError("Two configs would share a run folder. Give each a name, and no --out.")
    return [Plan(*pair, only, on_download) for pair in zip(loaded, folders, strict=True)]


def carry_out_all(
    plans: list[Plan],
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    advance: OnProgress = lambda *_: None,
) -> Iterator[Conclusion]:
    """All are checked before any begins."""
    if jobs is not None and (scheduler or not isinstance(jobs, int) or jobs < 1):
        raise InputError("jobs is a whole number from 1, and not for use with a scheduler.")
    with ExitStack() as stack:
        remote = stack.enter_context(cluster.connect(scheduler)) if scheduler else None
        for plan in plans:
            check_is_ours(plan.folder, plan.description[0], force)
        for plan in plans:
            local = partial(pool.run_locally, limit=jobs, folder=plan.folder)
            yield carry_out(plan, remote or local, advance, force)


class Shown(NamedTuple):
    metrics: Sequence[str]
    by: str
    datasets: Sequence[str]
    learners: Sequence[str]
    digits: int
    published: AnyPath | Sequence[AnyPath]


def report_on(
    runs: Sequence[Run | AnyPath], shown: Shown, testing: Testing, against: str | None, strict: bool
) -> Report:
    """With `strict`, a run of the paper's that cannot be read is an error, and not passed over."""
    metrics = _listed(shown.metrics)
    for name in metrics:
        metric_named(name)
    if shown.digits not in range(13):
        raise InputError(f"digits must be a whole number from 0 to 12, not {shown.digits!r}.")
    given = [each if isinstance(each, Run) else read_run(each) for each in runs]
    for each in filter(missing_from, given):
        raise UnfinishedError(each)
    comparisons = join(given, metrics)
    for table in () if runs else paper_tables().values():
        own, notes = own_or_recorded(table, strict)
        comparisons += join([own], metrics)
        comparisons[-1].notes += notes
    comparisons = selected(comparisons, _listed(shown.datasets), _listed(shown.learners))
    how = {"digits": shown.digits, "published": read_quoted(_listed(shown.published))}
    analyses = analyse(comparisons, testing, against, **how)
    exported = [
        replace(each, comparison=own_part(each.comparison, bool(shown.datasets), bool(metrics)))
        for each in analyses
    ]
    is_narrower = any(
        a.comparison is not b.comparison for a, b in zip(analyses, exported, strict=True)
    )
    return Report(analyses, shown.by, Report(exported, shown.by) if is_narrower else None)


def _listed(names: Any) -> list[Any]:
    return [names] if isinstance(names, str | os.PathLike) else list(names)
