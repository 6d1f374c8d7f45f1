from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, show
from insdif_cli.commands.source import file_flags


@click.group()
def data() -> None:
    """List, fetch, describe and convert data sets."""


@data.command("list")
def list_() -> None:
    """List the data sets known by name."""
    from insdif_cli import api

    show(api.list_data())


@data.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def fetch(names: tuple[str, ...]) -> None:
    """Download and verify data sets. `yahoo` stands for all eleven."""
    from insdif_cli import api

    with Status():
        for path in api.fetch_data(names):
            click.echo(path)


@data.command()
@click.argument("source")
@file_flags
def info(source: str, **flags: Any) -> None:
    """Describe SOURCE, a catalog name or a file."""
    from insdif_cli import api

    with Status():
        blocks = api.describe_data(source, **flags)
    show(blocks)


@data.command(short_help="Save a data set as ARFF, LibSVM or CSV.")
@click.argument("source")
@click.argument("target", type=click.Path(path_type=Path))
@file_flags
def convert(source: str, target: Path, **flags: Any) -> None:
    """Save SOURCE as TARGET, in the format of its extension: .arff, .svm, .csv or .tsv, and then
    any .gz or .bz2. Values, names and a train/test split all carry over."""
    from insdif_cli import api

    with Status() as status:
        for path in api.convert_data(source, target, **flags):
            status.note(f"Wrote {path}")
