from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, deliver, format_flag, output_flag, report_flag, show
from insdif_cli.commands.source import reading_flags
from insdif_cli.files import check_output
from insdif_cli.report import FORMATS


@click.command(short_help="Score a saved model on a labelled file.")
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("source")
@click.option("--metric", "metrics", multiple=True, metavar="NAME", help="Show this. Repeatable.")
@click.option("--per-label", is_flag=True, help="Also each label's figures, worst first.")
@format_flag()
@output_flag()
@report_flag
@reading_flags
def evaluate(
    model: Path,
    source: str,
    metrics: tuple[str, ...],
    per_label: bool,
    format_: str | None,
    output: Path | None,
    **flags: Any,
) -> None:
    """Score MODEL on SOURCE, whose labels are found as they were in the training file."""
    from insdif_cli import api
    from insdif_cli.datasets.load import files_of
    from insdif_cli.report import model_page

    check_output(output, [model, flags["report"], *files_of(source, flags["test_path"])], FORMATS)
    with Status():
        result = api.evaluate(model, source, metrics=metrics, **flags)
    format_ = format_ or FORMATS.get(output.suffix.lower() if output else "", "text")
    if format_ == "text" and not output:
        return show(model_page.summary(result, per_label))
    if output or format_ == "csv":
        for text in result.warnings:
            click.echo(f"Warning: {text}", err=True)
    return deliver(model_page.render_summary(result, format_, per_label), output)
