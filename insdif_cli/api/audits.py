"""Audits: an experiment under several seeds and readings, and the verdicts over all its runs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from insdif_cli.analysis.evidence import Evidence
from insdif_cli.analysis.published import PublishedTable, read_papers, tables_of
from insdif_cli.analysis.verdicts import datasets_for
from insdif_cli.api.arguments import AnyPath, listed
from insdif_cli.api.questions import ask_before_running
from insdif_cli.api.runs import executing, finished, plans_of
from insdif_cli.audits import report as reports
from insdif_cli.audits.plan import AuditPlan
from insdif_cli.audits.report import AuditReport
from insdif_cli.errors import InputError
from insdif_cli.experiment.introduction import introduce
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.runner import Conclusion
from insdif_cli.experiment.storage.folder import check_is_ours
from insdif_cli.experiment.storage.run import Run
from insdif_cli.report.insdif2007.findings import recorded_audit
from insdif_cli.report.insdif2007.tables import paper_tables

_MOST_SEEDS = 1000


def audit(
    *configs: AnyPath | Mapping[str, Any],
    seeds: int = 10,
    readings: bool = True,
    published: AnyPath | Sequence[AnyPath] = (),
    against: str | None = None,
    check: bool = False,
    out: AnyPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> AuditReport:
    """Run experiments under several seeds and readings, and judge every claim and cell over them.

    Args:
        configs: as for `run`. With none, the recorded audit of the paper's three tables.
        seeds: how many to run, counting up from the config's own.
        readings: also run the published file's readings.
        published: YAML files of a paper's figures, claims and `readings`. With none, and no
            `paper_table`, the claims are that your method beats each rival.
        against: your method, in place of the one that is taken for it.
        check: raise InsdifError if any run reverses a claim.
        out: the run folder, by default results/NAME. The other runs lie in its folder `audit`.
        jobs: the cores to use, by default all.
        scheduler: the address of a dask.distributed cluster to send the trials to.
        timeout: the seconds that a trial may take, in place of the config's.
    """
    if type(seeds) is not int or not 1 <= seeds <= _MOST_SEEDS:
        raise InputError(f"seeds is a whole number from 1 to {_MOST_SEEDS:,}, not {seeds!r}.")
    plans = plans_of(configs, out, (), timeout=timeout)
    for plan in plans:  # first, since the published file may name a user's metric
        check_is_ours(plan.folder, plan.prepare().manifest, force=False)
    ask_before_running(plans, jobs)
    tables = tables_of(read_papers(listed(published)))
    if listed(published) and not tables:
        raise InputError("An audit judges published figures, so their file needs a `tolerance`.")
    if configs:
        audited = [
            plan for plan in plans if not plan.config.is_study or _is_published(plan, tables)
        ]
        audits = {plan: AuditPlan(plan, seeds, tables, against, readings) for plan in audited}
        report = _run(plans, audits, jobs, scheduler)
    elif tables or against or out:
        raise InputError("Name a config to audit. Without one, only the recorded audit is shown.")
    else:
        report = _recorded(readings)
    if check:
        reports.check(report)
    return report


def _is_published(plan: Plan, tables: list[PublishedTable]) -> bool:
    return any(datasets_for(table, plan.datasets) for table in tables)


def _run(
    plans: list[Plan], audits: dict[Plan, AuditPlan], jobs: int | None, scheduler: str | None
) -> AuditReport:
    """A study is audited only if the published file has its figures."""
    parts = {}
    with executing(jobs, scheduler, force=False) as execute:
        for plan in plans:
            introduce(plan)
            headline = finished(execute(plan))
            if plan in audits:
                evidence = evidence_of(audits[plan], headline, execute)
                name = plan.config.name
                parts[f"{name}, {plan.folder.name}" if plan.config.is_study else name] = evidence
    return AuditReport(
        ", ".join(dict.fromkeys(plan.config.name for plan in plans)),
        _told_apart(parts),
        tables=[subject.table for each in audits.values() for subject in each.tables],
        runs=[run for each in audits.values() for run in each.runs],
        notes=[note for each in audits.values() for note in each.notes],
    )


def evidence_of(audit: AuditPlan, headline: Run, execute: Callable[[Plan], Conclusion]) -> Evidence:
    """Run the other seeds and the readings."""

    def run(plan: Plan | None) -> Run | None:
        return finished(execute(plan)) if plan else None

    seeds = [run(plan) for plan in audit.under_seeds()]
    return audit.evidence(headline, seeds, run(audit.under_readings))


def _told_apart(parts: dict[str, Evidence]) -> Evidence:
    """Two configs on one data set keep their own cells."""
    counts = Counter(name for each in parts.values() for name in each.figures.dataset.unique())
    renamed = []
    for config, each in parts.items():
        frames = [each.figures, each.outcomes]
        if any(counts[name] > 1 for name in each.figures.dataset.unique()):
            frames = [frame.assign(dataset=frame.dataset + f" ({config})") for frame in frames]
        renamed.append(Evidence(*frames))
    return Evidence.joined(renamed)


def _recorded(with_readings: bool) -> AuditReport:
    names = list(paper_tables())
    note = f"Recorded, not run here. To rerun it: insdif audit {' '.join(names)}."
    evidence = recorded_audit() if with_readings else recorded_audit().of_seeds
    return AuditReport(", ".join(names), evidence, list(paper_tables().values()), notes=[note])
