from pathlib import Path
from typing import TYPE_CHECKING

import click

from insdif_cli.commands.output import check_output, deliver, show
from insdif_cli.errors import InputError, InsdifError, counted

if TYPE_CHECKING:
    from insdif_cli.report.analysis import Analysis

_FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".tex": "latex",
    ".csv": "csv",
    ".json": "json",
    ".html": "html",
}


@click.command(short_help="Tables, tests and verdicts from finished runs.")
@click.argument("runs", nargs=-1, type=click.Path(path_type=Path), metavar="[RUN]...")
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(_FORMATS.values())),
    help="[default: by --output's extension, else text]",
)
@click.option(
    "--output",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write here, not to standard output.",
)
@click.option(
    "--against", metavar="NAME", help="The reference learner.  [default: insdif, else the first]"
)
@click.option(
    "--test",
    type=click.Choice(["paired-t", "corrected-t", "wilcoxon"]),
    default="paired-t",
    show_default=True,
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
def compare(
    runs: tuple[Path, ...],
    format_: str | None,
    output: Path | None,
    against: str | None,
    test: str,
    alpha: float,
    holm: bool,
    check: bool,
) -> None:
    """Report on each RUN folder, fitting nothing. Runs on the same data and splits share a table.

    With no RUN, show the paper's Tables 1 to 3: from your runs under results/, or else from the
    record that ships with insdif.
    """
    from insdif_cli.experiment import record
    from insdif_cli.report import collect, sections
    from insdif_cli.report.analysis import analyse
    from insdif_cli.report.significance import Testing

    if not 0 < alpha < 1:
        raise InputError(f"--alpha must be between 0 and 1, not {alpha}.")
    comparisons = (
        collect.named_runs(list(runs)) if runs else collect.the_papers_tables(strict=check)
    )
    names = record.MANIFEST, record.SPLITS, record.METRICS_FILE
    check_output(
        output, (folder / name for c in comparisons for folder in c.folders for name in names)
    )
    analyses = analyse(comparisons, Testing(test, alpha, holm), against)
    format_ = format_ or _FORMATS.get(output.suffix.lower() if output else "", "text")
    if format_ == "text" and not output:
        show(block for analysis in analyses for block in sections.full(analysis))
    else:
        deliver(_render(analyses, format_), output)
    if format_ == "csv":  # which has no place for them
        for note in (note for each in comparisons for note in each.notes):
            click.echo(note, err=True)
    if check:
        _check(analyses)


def _render(analyses: "list[Analysis]", format_: str) -> str:
    from insdif_cli.report import export, latex, sections, text

    if format_ == "html":
        from insdif_cli.report.page import as_html

        return as_html(analyses)
    if format_ in ("csv", "json"):
        return export.as_csv(analyses) if format_ == "csv" else export.as_json(analyses)
    blocks = [block for analysis in analyses for block in sections.full(analysis)]
    if format_ == "text":
        return text.as_text(blocks)
    return text.as_markdown(blocks) if format_ == "markdown" else latex.as_latex(blocks)


def _check(analyses: "list[Analysis]") -> None:
    from insdif_cli.report.verdicts import regressions

    judged = [(each.comparison, each.verdicts) for each in analyses if each.verdicts]
    if not judged:
        raise InputError("--check has nothing to check: no run here has a `paper_table`.")
    for comparison, verdicts in judged:
        if verdicts.obstacle:
            raise InputError(f"--check cannot judge {comparison.name}: {verdicts.obstacle}.")
    if failures := [failure for _, verdicts in judged for failure in regressions(verdicts)]:
        raise InsdifError(
            "\n  ".join([f"--check failed in {counted(len(failures), 'cell')}:", *failures])
        )
    for comparison, verdicts in judged:
        count = sum(cell.verdict is not None for cell in verdicts.cells)
        source = "recorded, not run here" if comparison.is_recorded else comparison.folders[0]
        click.echo(
            f"Check passed: {count} cells of Table {verdicts.table.number} ({source}).", err=True
        )
