from pathlib import Path

import click

from insdif_cli.commands.output import Status, output_flag, show


@click.command(short_help="Write a config's test rows, for another program.")
@click.argument("config")
@click.option("--seed", type=int, metavar="N", help="In place of the config's seed.")
@output_flag()
def splits(config: str, seed: int | None, output: Path | None) -> None:
    """Write a CSV row for each test example of CONFIG: dataset, split and row, both counted from 0.
    A split trains on all the other rows, unless a column `part` lists its training rows too.
    `kind: given` reads the same file."""
    from insdif_cli import api

    with Status():
        text = api.splits(config, seed, output)
    if output:
        click.echo(f"Wrote {output}", err=True)
    else:
        show(text)
