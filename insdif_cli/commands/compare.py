from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, format_flag, output_flag


@click.command(short_help="Tables, tests and verdicts from finished runs.")
@click.argument("runs", nargs=-1, type=click.Path(path_type=Path), metavar="[RUN]...")
@click.option(
    "--details/--no-details", default=None, help="Also print all the tables behind the verdicts."
)
@format_flag()
@output_flag()
@click.option(
    "--export",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write an experiments section here: LaTeX, PDF figures, CSV and BibTeX.",
)
@click.option("--metric", "metrics", multiple=True, metavar="NAME", help="Show this. Repeatable.")
@click.option(
    "--by",
    type=click.Choice(["dataset", "metric"]),
    help="What each table is of.  [default: dataset]",
)
@click.option(
    "--dataset", "datasets", multiple=True, metavar="NAME", help="Only these, in this order."
)
@click.option(
    "--learner", "learners", multiple=True, metavar="NAME", help="Only these, in this order."
)
@click.option("--digits", type=int, metavar="N", help="Decimals.  [default: 3]")
@click.option(
    "--published",
    multiple=True,
    metavar="FILE",
    help="Quote a paper's figures, and judge them if it gives a tolerance.",
)
@click.option(
    "--against",
    metavar="NAME",
    help="The reference method.  [default: yours, insdif or the first]",
)
@click.option(
    "--test",
    type=click.Choice(["paired-t", "corrected-t", "wilcoxon"]),
    help="[default: corrected-t within a data set, wilcoxon across data sets, and a paper's own "
    "in its tables]",
)
@click.option(
    "--alpha",
    type=float,
    metavar="A",
    help="The significance level.  [default: 0.05]",
)
@click.option("--holm/--no-holm", default=None, help="Adjust each row's p-values by Holm's method.")
@click.option(
    "--check/--no-check",
    default=None,
    help="Exit with 1 if a cell is worse than the paper's by more than its tolerance.",
)
def compare(**flags: Any) -> None:
    """Report on each RUN, fitting nothing. Runs share a table where data and splits are equal.
    A RUN may also be a bundled record, such as benchmark. Flags overrule its config's `report`.

    With no RUN, show the paper's Tables 1 to 3: from your runs under results/, or else from the
    record that ships with insdif.
    """
    from insdif_cli import api

    with Status() as status:
        status.show_each(api.print_comparison(**flags))
