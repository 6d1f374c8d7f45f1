from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, show
from insdif_cli.commands.source import echo_guesses, read_source, reading_flags
from insdif_cli.errors import InputError, suggest


@click.group()
def data() -> None:
    """List, fetch, describe and convert data sets."""


@data.command("list")
def list_() -> None:
    """List the data sets known by name."""
    from insdif_cli.report.datasets import describe_catalog

    show(describe_catalog())


@data.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def fetch(names: tuple[str, ...]) -> None:
    """Download and verify data sets. `yahoo` stands for all eleven."""
    from insdif_cli.datasets.catalog import download
    from insdif_cli.datasets.catalog.entries import CATALOG

    groups = {name: [name] for name in CATALOG}
    groups["yahoo"] = [name for name in CATALOG if name.startswith("yahoo-")]
    for name in names:
        if name not in groups:
            raise InputError(f"Unknown data set {name!r}. {suggest(name, groups)}")
    with Status() as status:
        for name in (member for group in names for member in groups[group]):
            for path in download.fetch(CATALOG[name], status.download):
                click.echo(path)


@data.command()
@click.argument("source")
@reading_flags
def info(source: str, **flags: Any) -> None:
    """Describe SOURCE, a catalog name or a file."""
    from insdif_cli.datasets.catalog.entries import CATALOG
    from insdif_cli.report.datasets import describe_dataset

    show(describe_dataset(read_source(source, flags), CATALOG.get(source)))


@data.command(short_help="Save a data set as ARFF, LibSVM or CSV.")
@click.argument("source")
@click.argument("target", type=click.Path(path_type=Path))
@reading_flags
def convert(source: str, target: Path, **flags: Any) -> None:
    """Save SOURCE as TARGET, in the format of its extension: .arff, .svm, .csv or .tsv, and then
    any .gz or .bz2. Values, names and a train/test split all carry over."""
    from insdif_cli.datasets.convert import save_dataset

    dataset = read_source(source, flags)
    echo_guesses(dataset)
    for path in save_dataset(dataset, target):
        click.echo(f"Wrote {path}", err=True)
