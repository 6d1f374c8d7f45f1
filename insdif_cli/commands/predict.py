import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import output_flag
from insdif_cli.commands.signals import cleaning_up_when_killed
from insdif_cli.commands.source import (
    read_pieces,
    reading_flags,
    split_names,
)
from insdif_cli.errors import InputError
from insdif_cli.files import atomic_writer, check_output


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
@output_flag("Write here: .csv, .xlsx, .parquet or .jsonl.  [default: CSV to standard output]")
@reading_flags
def predict(
    model: Path, source: str, keep: list[str] | None, output: Path | None, **flags: Any
) -> None:
    """Write a row for each example of SOURCE: the labels that MODEL predicts, and each label's
    score. SOURCE needs no labels. Its columns are matched by name, where it has names."""
    from insdif_cli import api
    from insdif_cli.datasets.load import files_of
    from insdif_cli.experiment.applying import in_blocks
    from insdif_cli.report import predictions

    check_output(output, [model, *files_of(source, flags["test_path"])], predictions.WRITERS)
    if predictions.CHOSEN in (keep or ()):
        raise InputError(f"--keep: {predictions.CHOSEN} is the name of the output's own column.")
    loaded = api.load_model(model)

    def frames() -> Iterator[Any]:
        for data in read_pieces(source, flags, loaded.schema._replace(kept=tuple(keep or ()))):
            for rows, scores, chosen in in_blocks(loaded, data):
                kept = None if data.kept is None else data.kept.iloc[rows]
                yield predictions.frame_of(kept, loaded.label_names, scores, chosen)

    write = predictions.WRITERS.get(
        output.suffix.lower() if output else "", predictions.WRITERS[".csv"]
    )
    if output is None:
        return write(frames(), sys.stdout.buffer)
    with cleaning_up_when_killed(), atomic_writer(output) as stream:
        write(frames(), stream)
    return click.echo(f"Wrote {output}", err=True)
