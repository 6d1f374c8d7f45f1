from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import deliver, output_flag
from insdif_cli.commands.source import echo_guesses, read_source, reading_flags
from insdif_cli.errors import InputError, counted
from insdif_cli.files import check_output


@click.command(short_help="Fit a built-in learner and save the model.")
@click.argument("source")
@click.option("--learner", required=True, metavar="NAME", help="See `insdif learners`.")
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="A parameter. Repeatable."
)
@click.option(
    "--scale",
    type=click.Choice(["none", "minmax", "standard", "l2"]),
    default="none",
    show_default=True,
)
@output_flag("The model file.", required=True, metavar="MODEL")
@reading_flags
def train(
    source: str, learner: str, settings: tuple[str, ...], scale: Any, output: Path, **flags: Any
) -> None:
    """Fit a built-in learner on all of SOURCE, a catalog name or a file, and save the model."""
    import warnings

    from insdif_cli.experiment.methods.method import Method
    from insdif_cli.experiment.storage import model_file

    method = Method(
        name=learner, entry=learner, use=learner, params=_parameters(settings), scale=scale
    )
    model_file.check_trainable(method)
    check_output(output, [source, flags["test_path"]])
    data = read_source(source, flags)
    echo_guesses(data)
    if data.n_train:
        n_test = counted(len(data.labels) - data.n_train, "test row")
        click.echo(
            f"Warning: the model is fitted on the {n_test} too, so do not score it on them.",
            err=True,
        )
    with warnings.catch_warnings(record=True) as caught:
        model = model_file.train(method, data)
    for warning in caught:
        click.echo(f"Warning: {warning.message}", err=True)
    for what, value in model.learner._diagnostics.items():
        click.echo(f"{what.replace('_', ' ')}: {value:.3g}", err=True)
    model_file.save_model(model, output)
    click.echo(
        f"Wrote {output}: {learner}, fitted on {counted(len(data.labels), 'example')}.", err=True
    )


@click.command(short_help="Apply a saved model to a file.")
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("source")
@output_flag()
@reading_flags
def predict(model: Path, source: str, output: Path | None, **flags: Any) -> None:
    """Write a CSV row for each example of SOURCE: the labels that MODEL predicts, and each label's
    score. SOURCE needs no labels. Its columns are matched by name, where it has names."""
    from insdif_cli.experiment.storage.model_file import apply, load_model
    from insdif_cli.report.render.records import predictions_as_csv

    check_output(output, [model, source, flags["test_path"]], (".csv",))
    loaded = load_model(model)
    data = read_source(source, flags, loaded.schema)
    echo_guesses(data)
    scores, chosen = apply(loaded, data.features)
    deliver(predictions_as_csv(loaded.label_names, scores, chosen), output)


def _parameters(settings: tuple[str, ...]) -> dict[str, Any]:
    from insdif_cli.experiment.config.strict_yaml import parse_yaml

    parameters = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in parameters:
            raise InputError(f"--set takes KEY=VALUE, each key once, not {setting!r}.")
        parameters[key] = parse_yaml(value, f"--set {key}").value
    return parameters
