import sys
from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, output_flag
from insdif_cli.commands.signals import cleaning_up_when_killed
from insdif_cli.commands.source import (
    file_flags,
    split_names,
)


@click.command(short_help="Apply a saved model to a file.")
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("source")
@click.option(
    "--keep",
    multiple=True,
    callback=split_names,
    metavar="COLUMN",
    help="Copy this column through, as it is written. Repeatable.",
)
@click.option(
    "--top-k",
    type=click.IntRange(min=1),
    metavar="K",
    help="Give each row's K best labels and their scores, in place of a column for each label.",
)
@click.option(
    "--explain", is_flag=True, help="Add the column why: what counts most for each applied label."
)
@output_flag("Write here: .csv, .xlsx, .parquet or .jsonl.  [default: CSV to standard output]")
@file_flags
def predict(
    model: Path, source: str, keep: list[str] | None, output: Path | None, **flags: Any
) -> None:
    """Write a row for each example of SOURCE: the labels that MODEL predicts, and each label's
    score. SOURCE needs no labels. Its columns are matched by name, where it has names."""
    from insdif_cli import api

    with Status(), cleaning_up_when_killed():
        api.predict(model, source, keep or [], output or sys.stdout.buffer, **flags)
    if output:
        click.echo(f"Wrote {output}", err=True)
