import atexit
import gc
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from insdif_cli.commands.output import Status, jobs_flag, show

if TYPE_CHECKING:
    from insdif_cli.experiment.runner import Conclusion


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
    help="Run only this method; finished ones stay. Repeatable.",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", help="In place of the config's seed."
)
@jobs_flag
@click.option(
    "--scheduler", metavar="ADDRESS", help="Send the trials to this dask.distributed cluster."
)
@click.option("--timeout", type=float, metavar="SECONDS", help="Fail a trial that takes longer.")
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
    timeout: float | None,
    dry_run: bool,
    force: bool,
) -> None:
    """Run each CONFIG: a YAML file, or the name of a bundled one such as yeast, scene or yahoo.

    Finished trials are kept, so the same command resumes an interrupted run.
    """
    # What this process makes is mostly libraries. Searching them for garbage would cost a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from insdif_cli import api

    has_failed, overrides = False, {"seed": seed, "timeout": timeout}
    with Status() as status:
        if dry_run:
            return show(api.list_work(configs, out, only, force, **overrides))
        conclusions = api.run_all(configs, out, only, jobs, scheduler, force, **overrides)
        for at, conclusion in enumerate(conclusions):
            _show(conclusion, status, is_first=at == 0)
            has_failed |= bool(conclusion.failures)
    raise SystemExit(int(has_failed))


def _show(conclusion: "Conclusion", status: Status, is_first: bool) -> None:
    from insdif_cli.report.report import brief

    done, computed, failures = conclusion
    advice = f" For the full report: insdif compare {shlex.quote(str(done.folder))}"
    reused = len(done.results) - computed
    status.note(f"{computed} computed, {reused} reused.{'' if failures else advice}\n")
    if blocks := list(brief(done, (method for *_, method in failures))):
        if not is_first and not sys.stdout.isatty():
            click.echo()
        show(blocks)
        status.note("")
    for error in conclusion.errors():
        status.note(f"Error: {error}\n")
    if failures:
        status.note(conclusion.summary())
