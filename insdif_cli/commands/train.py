from typing import Any

import click

from insdif_cli.commands.output import Status, jobs_flag, output_flag, report_flag
from insdif_cli.commands.signals import interruptible
from insdif_cli.commands.source import file_flags
from insdif_cli.datasets.options import OPTIONS

_USUAL = ("text_column", "tags_column", "output", "precision", "report")
_FILE_FLAGS = {"test_path", *(option.name for option in OPTIONS)}


class _WithGroupedFlags(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        flags = {str(each.name): each.get_help_record(ctx) for each in options}
        others = [name for name in flags if name not in _USUAL]
        groups = {
            "Most people need only these": _USUAL,
            "The model": [name for name in others if name not in _FILE_FLAGS],
            "Reading the file": [name for name in others if name in _FILE_FLAGS],
        }
        for title, names in groups.items():
            with formatter.section(title):
                formatter.write_dl([record for name in names if (record := flags[name])])


@click.command(cls=_WithGroupedFlags, short_help="Fit a model and save it.")
@click.argument("source", nargs=-1, required=True)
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
    "--min-labels",
    type=click.IntRange(min=0),
    metavar="N",
    help="Give each row at least so many.  [default: for auto, 1 where that helps]",
)
@click.option(
    "--max-labels", type=click.IntRange(min=1), metavar="N", help="Give each row at most so many."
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
@click.option(
    "--select",
    metavar="NAME",
    help="Select features, by scls, d2f, lrfs, rfs, random or file.py:Class. It needs --keep.",
)
@click.option("--keep", metavar="N", help="The features to select: a share below 1, or a count.")
@click.option("--all-rows", is_flag=True, help="Fit on the test part of SOURCE too.")
@click.option(
    "--keep-copies-together/--no-keep-copies-together",
    default=None,
    help="Hold copies of a row out together.  [default: the config's, else yes]",
)
@jobs_flag
@output_flag("The model file.", required=True, metavar="MODEL")
@report_flag
@file_flags
def train(**flags: Any) -> None:
    """Fit a model on SOURCE, a catalog name or a file, and save it. If SOURCE has a test part, the
    model is scored on that, and fitted on the rest. Several files are one table."""
    from insdif_cli import api

    with Status() as status:
        status.show_each(interruptible(lambda: list(api.print_training(**flags))))
