from typing import Any

import click

from insdif_cli.commands.output import Status, jobs_flag, output_flag, report_flag, show
from insdif_cli.commands.signals import interruptible
from insdif_cli.commands.source import reading_flags
from insdif_cli.errors import InputError


@click.command(short_help="Fit a model and save it.")
@click.argument("source")
@click.option(
    "--learner",
    default="auto",
    show_default=True,
    metavar="NAME",
    help="See `insdif learners`; or a method of --config.",
)
@click.option(
    "--config",
    metavar="CONFIG",
    help="Take the method's settings, and the reading options, from here.",
)
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="A parameter. Repeatable."
)
@click.option(
    "--scale",
    type=click.Choice(["none", "minmax", "standard", "l2"]),
    help="[default: the config's, else none]",
)
@click.option(
    "--threshold",
    metavar="RULE",
    help="micro_f1, macro_f1, cardinality or a number.  "
    "[default: the config's; for auto, micro_f1]",
)
@click.option(
    "--precision",
    type=float,
    metavar="P",
    help="Apply a label only where it safely reaches this precision, such as 0.9.",
)
@click.option(
    "--calibrate/--no-calibrate",
    default=None,
    help="Turn the scores into probabilities.  [default: the config's; for auto, yes]",
)
@click.option(
    "--text",
    type=click.Choice(["words", "words+characters"]),
    help="The terms of a text.  [default: the config's; for auto, both; else words]",
)
@click.option(
    "--encoder",
    metavar="NAME",
    help="Add a sentence-transformers model's embeddings: its name on the hub, or its folder.",
)
@jobs_flag
@output_flag("The model file.", required=True, metavar="MODEL")
@report_flag
@reading_flags
def train(source: str, settings: tuple[str, ...], threshold: str | None, **flags: Any) -> None:
    """Fit a model on all of SOURCE, a catalog name or a file, and save it."""
    from insdif_cli import api
    from insdif_cli.experiment.config.strict_yaml import parse_yaml
    from insdif_cli.report import model_page

    flags["params"] = _parameters(settings)
    flags["threshold"] = threshold and parse_yaml(threshold, "--threshold").value
    with Status():
        model = interruptible(lambda: api.train(source, **flags))
    if model.validation:
        show(model_page.summary(model.validation))


def _parameters(settings: tuple[str, ...]) -> dict[str, Any]:
    from insdif_cli.experiment.config.strict_yaml import parse_yaml

    parameters = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in parameters:
            raise InputError(f"--set takes KEY=VALUE, each key once, not {setting!r}.")
        parameters[key] = parse_yaml(value, f"--set {key}").value
    return parameters
