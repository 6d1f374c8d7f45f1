import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, deliver, format_flag, jobs_flag, output_flag, show
from insdif_cli.commands.source import (
    echo_guesses,
    read_pieces,
    read_source,
    reading_flags,
    split_names,
)
from insdif_cli.errors import InputError, counted
from insdif_cli.files import atomic_writer, check_output
from insdif_cli.report import FORMATS


@click.command(short_help="Fit a learner and save the model.")
@click.argument("source")
@click.option(
    "--learner",
    required=True,
    metavar="NAME",
    help="See `insdif learners`; or a column of --config.",
)
@click.option(
    "--config",
    metavar="CONFIG",
    help="Take the column's settings, and the reading options, from here.",
)
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="A parameter. Repeatable."
)
@click.option(
    "--scale",
    type=click.Choice(["none", "minmax", "standard", "l2"]),
    help="[default: the config's, else none]",
)
@jobs_flag
@output_flag("The model file.", required=True, metavar="MODEL")
@reading_flags
def train(
    source: str,
    learner: str,
    config: str | None,
    settings: tuple[str, ...],
    scale: Any,
    jobs: int | None,
    output: Path,
    **flags: Any,
) -> None:
    """Fit a built-in learner on all of SOURCE, a catalog name or a file, and save the model."""
    import warnings

    from insdif_cli.experiment import training
    from insdif_cli.experiment.config.load import load_config
    from insdif_cli.experiment.methods.method import Method
    from insdif_cli.experiment.storage.model_file import save_model

    method, seed = Method(name=learner, entry=learner, use=learner), 0
    if config:
        loaded = load_config(config)
        method, seed = training.column_of(loaded, learner), loaded.experiment.seed
        source, flags = training.reading_of(loaded, source, flags)
    own = {"params": method.params | _parameters(settings), "scale": scale or method.scale}
    method = method.model_copy(update=own)
    training.check_trainable(method)
    check_output(output, [source, flags["test_path"], config])
    data = read_source(source, flags)
    echo_guesses(data)
    if data.n_train:
        n_test = counted(len(data.labels) - data.n_train, "test row")
        click.echo(
            f"Warning: the model is fitted on the {n_test} too, so do not score it on them.",
            err=True,
        )
    with Status() as status, warnings.catch_warnings(record=True) as caught:
        status.begin(f"Fitting {learner}")
        model, chosen = training.train(method, data, seed, jobs)
    for message in dict.fromkeys(str(each.message) for each in caught):
        click.echo(f"Warning: {message}", err=True)
    found = {
        name.replace("_", " "): f"{value:.3g}" for name, value in model.learner._diagnostics.items()
    }
    for name, value in (chosen | found).items():
        click.echo(f"{name}: {value}", err=True)
    save_model(model, output)
    click.echo(
        f"Wrote {output}: {learner}, fitted on {counted(len(data.labels), 'example')}.", err=True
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
@output_flag("Write here: .csv, .xlsx, .parquet or .jsonl.  [default: CSV to standard output]")
@reading_flags
def predict(
    model: Path, source: str, keep: list[str] | None, output: Path | None, **flags: Any
) -> None:
    """Write a row for each example of SOURCE: the labels that MODEL predicts, and each label's
    score. SOURCE needs no labels. Its columns are matched by name, where it has names."""
    from insdif_cli import api
    from insdif_cli.experiment.training import in_blocks
    from insdif_cli.report import predictions

    check_output(output, [model, source, flags["test_path"]], predictions.WRITERS)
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
    with atomic_writer(output) as stream:
        write(frames(), stream)
    return click.echo(f"Wrote {output}", err=True)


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
    from insdif_cli.experiment.training import in_blocks, truth_for
    from insdif_cli.metrics.definition import metric_named
    from insdif_cli.report.evaluation import DEFAULT, Evaluation

    check_output(output, [model, source, flags["test_path"]], FORMATS)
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


def _parameters(settings: tuple[str, ...]) -> dict[str, Any]:
    from insdif_cli.experiment.config.strict_yaml import parse_yaml

    parameters = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in parameters:
            raise InputError(f"--set takes KEY=VALUE, each key once, not {setting!r}.")
        parameters[key] = parse_yaml(value, f"--set {key}").value
    return parameters
