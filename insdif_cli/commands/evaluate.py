from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, format_flag, output_flag, report_flag
from insdif_cli.commands.source import file_flags


@click.command(short_help="Score a saved model on a labelled file.")
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("source")
@click.option(
    "--against",
    type=click.Path(path_type=Path),
    metavar="OLD",
    help="Score this older model on the same rows, and lead with the change.",
)
@click.option("--check", is_flag=True, help="Exit with 1 if MODEL is significantly worse than OLD.")
@click.option("--metric", "metrics", multiple=True, metavar="NAME", help="Show this. Repeatable.")
@click.option("--per-label", is_flag=True, help="Also each label's figures, worst first.")
@click.option("--all-rows", is_flag=True, help="Score the training part of SOURCE too.")
@format_flag()
@output_flag()
@report_flag
@file_flags
def evaluate(**flags: Any) -> None:
    """Score MODEL on SOURCE, or on its test part if it has one. Its labels are found as they were
    in the training file."""
    from insdif_cli import api

    with Status() as status:
        status.show_each(api.print_evaluation(**flags))
