from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, format_flag, jobs_flag, output_flag


@click.command(short_help="Rerun an export's package, and check its pages.")
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.option("--refit", is_flag=True, help="Also fit the baselines that a record would supply.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Keep the trials here, so that the command resumes.  [default: keep none]",
)
@format_flag()
@output_flag("Write every finding here.")
@jobs_flag
def verify(**flags: Any) -> None:
    """Rerun the package of DIR, which `--export` wrote, and hold its tables, numbers.tex,
    results.tex and published.yaml to the result. This runs the authors' code.

    The exit code is 1 if a figure is not borne out, or could not be checked.
    """
    from insdif_cli import api

    with Status() as status:
        status.show_each(api.print_verification(**flags))
