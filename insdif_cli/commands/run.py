import atexit
import gc
from pathlib import Path

import click

from insdif_cli.commands.output import Status, jobs_flag, show

out_flag = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The run folder.  [default: results/NAME]",
)
scheduler_flag = click.option(
    "--scheduler", metavar="ADDRESS", help="Send the trials to this dask.distributed cluster."
)
timeout_flag = click.option(
    "--timeout", type=float, metavar="SECONDS", help="Fail a trial that takes longer."
)


@click.command(short_help="Run experiments and print their tables.")
@click.argument("configs", nargs=-1, required=True, metavar="CONFIG...")
@out_flag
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
@click.option(
    "--export",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Then write the experiments section here, as the config's `report` asks.",
)
@jobs_flag
@scheduler_flag
@timeout_flag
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
    export: Path | None,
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

    overrides = {"seed": seed, "timeout": timeout}
    with Status() as status:
        if dry_run:
            show(api.list_work(configs, out, only, force, **overrides))
        else:
            status.show_each(
                api.print_runs(
                    configs, out, only, jobs, scheduler, force, export=export, **overrides
                )
            )
