from typing import Any

import click

from insdif_cli.commands.output import Status, format_flag, jobs_flag, output_flag
from insdif_cli.commands.run import out_flag, scheduler_flag, timeout_flag


@click.command(short_help="What survives other seeds and other readings.")
@click.argument("configs", nargs=-1, metavar="[CONFIG]...")
@click.option(
    "--seeds", type=int, default=10, show_default=True, metavar="N", help="How many to run."
)
@click.option(
    "--readings/--no-readings", default=True, help="Run the published file's readings too."
)
@click.option(
    "--published",
    multiple=True,
    metavar="FILE",
    help="A paper's figures, claims and readings.  [default: by the config's paper_table]",
)
@click.option("--against", metavar="NAME", help="Your method, if there is no published file.")
@format_flag()
@output_flag("Write every claim, cell and run here.")
@click.option("--check", is_flag=True, help="Exit with 1 if any run reverses a claim.")
@out_flag
@jobs_flag
@scheduler_flag
@timeout_flag
def audit(**flags: Any) -> None:
    """Run each CONFIG under several seeds, and each method under the published file's readings.
    Then judge every claim and cell over all those runs. With no published file, the claims are
    that your method beats each rival.

    With no CONFIG, show the recorded audit of the paper's Tables 1 to 3.
    """
    from insdif_cli import api

    with Status() as status:
        status.show_each(api.print_audit(**flags))
