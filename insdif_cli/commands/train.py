from typing import Any

import click

from insdif_cli.commands.output import Status, jobs_flag, output_flag, report_flag
from insdif_cli.commands.signals import interruptible
from insdif_cli.commands.source import reading_flags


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
    help="[default: the config's, else none; auto picks one]",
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
@click.option("--all-rows", is_flag=True, help="Fit on the test part of SOURCE too.")
@click.option(
    "--keep-copies-together/--no-keep-copies-together",
    default=None,
    help="Hold copies of a row out together.  [default: the config's, else yes]",
)
@jobs_flag
@output_flag("The model file.", required=True, metavar="MODEL")
@report_flag
@reading_flags
def train(**flags: Any) -> None:
    """Fit a model on SOURCE, a catalog name or a file, and save it. If SOURCE has a test part, the
    model is scored on that, and fitted on the rest."""
    from insdif_cli import api

    with Status() as status:
        status.show_each(interruptible(lambda: list(api.print_training(**flags))))
