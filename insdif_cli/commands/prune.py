from pathlib import Path

import click

from insdif_cli.commands.output import Status
from insdif_cli.errors import counted


@click.command(short_help="Delete stored trials that no method uses.")
@click.argument("folders", nargs=-1, required=True, type=Path, metavar="RUN...")
@click.option("--dry-run", is_flag=True, help="Say what would go, but delete nothing.")
def prune(folders: tuple[Path, ...], dry_run: bool) -> None:
    """Delete the trials in each RUN folder that its present table does not use: those of earlier
    parameters, seeds, data and code. Going back to one of those then refits it."""
    from insdif_cli import api

    with Status():
        for folder in folders:
            sizes = api.prune(folder, dry_run)
            amount = f"{counted(len(sizes), 'unused trial')} ({sum(sizes) / 1e6:.1f} MB)"
            click.echo(f"{folder}: {'would delete' if dry_run else 'deleted'} {amount}.")
