from pathlib import Path
from typing import Any

import click

from insdif_cli.commands.output import Status, deliver, format_flag, output_flag, show
from insdif_cli.files import check_output
from insdif_cli.report import FORMATS


@click.command(short_help="Tables, tests and verdicts from finished runs.")
@click.argument("runs", nargs=-1, type=click.Path(path_type=Path), metavar="[RUN]...")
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
    default="dataset",
    show_default=True,
    help="What each table is of.",
)
@click.option(
    "--dataset", "datasets", multiple=True, metavar="NAME", help="Only these, in this order."
)
@click.option(
    "--learner", "learners", multiple=True, metavar="NAME", help="Only these, in this order."
)
@click.option("--digits", type=int, default=3, show_default=True, metavar="N", help="Decimals.")
@click.option(
    "--published",
    multiple=True,
    metavar="FILE",
    help="Quote a paper's figures, and judge them if it gives a tolerance.",
)
@click.option(
    "--against", metavar="NAME", help="The reference method.  [default: insdif, else the first]"
)
@click.option(
    "--test",
    type=click.Choice(["paired-t", "corrected-t", "wilcoxon"]),
    help="[default: paired-t within a data set, and wilcoxon across data sets]",
)
@click.option(
    "--alpha",
    type=float,
    default=0.05,
    show_default=True,
    metavar="A",
    help="The significance level.",
)
@click.option("--holm", is_flag=True, help="Adjust each row's p-values by Holm's method.")
@click.option(
    "--check",
    is_flag=True,
    help="Exit with 1 if a cell is worse than the paper's by more than its tolerance.",
)
def compare(runs: tuple[Path, ...], format_: str | None, output: Path | None, **flags: Any) -> None:
    """Report on each RUN, fitting nothing. Runs share a table where data and splits are equal.
    A RUN may also be a bundled record, such as benchmark.

    With no RUN, show the paper's Tables 1 to 3: from your runs under results/, or else from the
    record that ships with insdif.
    """
    from insdif_cli import api
    from insdif_cli.report import report as reports

    check_output(output, flags["published"])
    try:
        with Status():
            report = api.compare(*runs, **flags)
    except reports.CheckError as error:
        report = error.report  # which is shown before the check below fails
    if folder := flags["export"]:
        click.echo(f"Wrote {folder}. To see it, compile {folder / 'main.tex'}.", err=True)
    if output:
        report.save(output, format_)
        click.echo(f"Wrote {output}", err=True)
    elif format_ == "text" or not (format_ or folder):
        show(reports.blocks_of(report))
    elif format_:
        deliver(reports.render(report, format_), None)
    if (format_ or FORMATS.get(output.suffix.lower() if output else "")) == "csv":
        for note in reports.notes_of(report):  # it has no place for them
            click.echo(note, err=True)
    if flags["check"]:
        click.echo("\n".join(reports.check(report)), err=True)
