from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import deliver, format_flag, output_flag, show
from insdif_cli.commands.source import (
    echo_guesses,
    read_source,
    reading_flags,
)
from insdif_cli.files import check_output
from insdif_cli.report import FORMATS


@click.command(short_help="Score a saved model on a labelled file.")
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("source")
@click.option("--metric", "metrics", multiple=True, metavar="NAME", help="Show this. Repeatable.")
@click.option("--per-label", is_flag=True, help="Also each label's figures, worst first.")
@format_flag()
@output_flag()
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
    import numpy as np

    from insdif_cli import api
    from insdif_cli.datasets.load import files_of
    from insdif_cli.experiment.applying import in_blocks, truth_for
    from insdif_cli.metrics.definition import metric_named
    from insdif_cli.report.evaluation import DEFAULT, Evaluation

    check_output(output, [model, *files_of(source, flags["test_path"])], FORMATS)
    for name in metrics:
        metric_named(name)
    loaded = api.load_model(model)
    data = read_source(source, flags, loaded.schema._replace(label_names=tuple(loaded.label_names)))
    echo_guesses(data)
    truth, warnings = truth_for(loaded, data)
    _, scores, chosen = zip(*in_blocks(loaded, data), strict=True)
    result = Evaluation.of(
        f"{model.name} on {data.name}",
        (truth, np.vstack(scores), np.vstack(chosen)),
        list(dict.fromkeys(metrics or DEFAULT)),
        loaded.label_names if per_label else None,
        warnings,
    )
    format_ = format_ or FORMATS.get(output.suffix.lower() if output else "", "text")
    if format_ == "text" and not output:
        return show(result.blocks())
    for text in warnings if output or format_ == "csv" else ():
        click.echo(f"Warning: {text}", err=True)
    return deliver(result.render(format_), output)
