import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from insdif_cli.commands.output import Status, show
from insdif_cli.errors import InputError, counted, listing

if TYPE_CHECKING:
    from insdif_cli.experiment.plan import Plan
    from insdif_cli.experiment.runner import Executor, Finished, Report


@click.command(short_help="Run experiments and print their tables.")
@click.argument("configs", nargs=-1, required=True, metavar="CONFIG...")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The run folder.  [default: results/NAME]",
)
@click.option(
    "--learner",
    "only",
    multiple=True,
    metavar="NAME",
    help="Run only this learner; finished columns stay. Repeatable.",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", help="In place of the config's seed."
)
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Trials at a time.  [default: all cores]",
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Send the trials to this dask.distributed cluster."
)
@click.option("--dry-run", is_flag=True, help="Check the config and list the work, but do none.")
@click.option(
    "--force",
    is_flag=True,
    help="Refit stored trials, and write even to a folder that holds something else.",
)
def run(
    configs: tuple[str, ...],
    out: Path | None,
    only: tuple[str, ...],
    seed: int | None,
    jobs: int | None,
    scheduler: str | None,
    dry_run: bool,
    force: bool,
) -> None:
    """Run each CONFIG: a YAML file, or the name of a bundled one such as yeast, scene or yahoo.

    Finished trials are kept, so the same command resumes an interrupted run.
    """
    from insdif_cli.experiment.config import load_config
    from insdif_cli.experiment.folder import check_is_ours, default_folder
    from insdif_cli.experiment.plan import Plan
    from insdif_cli.experiment.runner import carry_out

    if jobs and scheduler:
        raise InputError("--jobs is for this machine. With --scheduler, the cluster decides.")
    with Status() as status, ExitStack() as stack:
        loaded = [load_config(source, seed) for source in configs]
        plans = [
            Plan(each, out or default_folder(each.name), only, status.download) for each in loaded
        ]
        if len({plan.folder for plan in plans}) < len(plans):
            raise InputError(
                "Two configs would share a run folder. Give each its own name, and no --out."
            )
        if dry_run:
            from insdif_cli.report.work import list_work

            show(block for plan in plans for block in list_work(plan, force))
            return
        execute = _executor(jobs, scheduler, status, stack)
        for plan in plans:
            check_is_ours(plan.folder, plan.description[0], force)
        has_failed = False
        for plan in plans:
            _introduce(plan, status)
            report = carry_out(plan, execute, status, force)
            _conclude(report, status, is_first=plan is plans[0])
            has_failed |= bool(report.failures)
    if has_failed:
        raise SystemExit(1)


def _executor(
    jobs: int | None, scheduler: str | None, status: Status, stack: ExitStack
) -> "Executor":
    if scheduler:
        from insdif_cli.experiment.cluster import connect

        return stack.enter_context(connect(scheduler, status.note))

    def locally(trials: Any, examples: Any) -> "Finished":
        from insdif_cli.experiment.pool import run_locally

        return run_locally(trials, examples, jobs)

    return locally


def _introduce(plan: "Plan", status: Status) -> None:
    from insdif_cli.datasets.catalog import CATALOG

    entries = plan.config.experiment.datasets
    for data, entry in zip(plan.description[0].datasets, entries, strict=True):
        status.note(
            f"{data.name}: {counted(data.examples, 'example')}, "
            f"{counted(data.features, 'feature')}, {counted(data.labels, 'label')} "
            f"({data.cardinality:.2f} an example)"
        )
        if data.notes and entry.path not in CATALOG:
            status.note(f"  {'; '.join(data.notes)}")


def _conclude(report: "Report", status: Status, is_first: bool) -> None:
    import shlex

    from insdif_cli.report.analysis import analyse
    from insdif_cli.report.comparison import merge
    from insdif_cli.report.sections import brief
    from insdif_cli.report.significance import Testing

    total, folder = len(report.run.manifest.places()), shlex.quote(str(report.run.folder))
    reused = total - report.computed - len(report.failures)
    advice = "" if report.failures else f" For the full report: insdif compare {folder}"
    status.note(f"{report.computed} computed, {reused} reused.{advice}\n")
    (comparison,) = merge([report.run])
    failed = dict.fromkeys(learner for *_, learner in report.failures)
    if failed:
        comparison.notes.append(f"Left out, because trials failed: {listing(failed)}.")
    if comparison.columns:
        click.echo("\n" * (not is_first and not sys.stdout.isatty()), nl=False)
        show(brief(analyse([comparison], Testing())[0]))
        status.note("")

    alike: dict[tuple[str, str], list[str]] = {}
    for (dataset, split, learner), message in report.failures.items():
        alike.setdefault((learner, message), []).append(f"{dataset} fold {split}")
    for (learner, message), places in alike.items():
        status.note(f"Error: {learner} failed on {listing(places, 4)}:\n{message}\n")
    if failed:
        status.note(f"{len(report.failures)} of {total} trials failed. The rest are in {folder}.")
