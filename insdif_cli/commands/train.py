from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, jobs_flag, output_flag
from insdif_cli.commands.signals import interruptible
from insdif_cli.commands.source import (
    echo_guesses,
    read_source,
    reading_flags,
)
from insdif_cli.errors import InputError, counted
from insdif_cli.files import check_output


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

    from insdif_cli.datasets.load import files_of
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
    check_output(output, [config, *files_of(source, flags["test_path"])])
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
        model, chosen = interruptible(lambda: training.train(method, data, seed, jobs))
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


def _parameters(settings: tuple[str, ...]) -> dict[str, Any]:
    from insdif_cli.experiment.config.strict_yaml import parse_yaml

    parameters = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in parameters:
            raise InputError(f"--set takes KEY=VALUE, each key once, not {setting!r}.")
        parameters[key] = parse_yaml(value, f"--set {key}").value
    return parameters
