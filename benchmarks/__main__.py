"""`python -m benchmarks [GROUP]... [--write]`"""

import os
import platform

import click
from tabulate import tabulate
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks import commands, large, one_fold, predicting, scale, todays
from docs.figures import ROOT, replace_blocks
from insdif_cli.experiment.methods.versions import of_libraries
from insdif_cli.experiment.plan import cpu_name

GROUPS = {
    "one-fold": one_fold.rows,
    "todays": todays.rows,
    "scale": scale.rows,
    "large": large.rows,
    "reading": scale.reading_rows,
    "predicting": predicting.rows,
    "commands": commands.rows,
}


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@click.option("--write", is_flag=True, help="Put the results in docs/performance.md.")
def main(groups: tuple[str, ...], write: bool) -> None:
    """Measure every target, or those of some groups."""
    threadpool_limits(1)
    blocks = {}
    for group in groups or GROUPS:
        rows = [(*row[:-1], "yes" if row.is_met else "**no**") for row in GROUPS[group]()]
        table = tabulate(rows, ["Work", "Measured", "Result", "Target", "Met"], "github")
        blocks[group] = f"{table}\n\n{_machine()}" if group == "one-fold" else table
        click.echo(blocks[group] + "\n")
    if write:
        page = ROOT / "docs/performance.md"
        page.write_text(replace_blocks(page.read_text(encoding="utf-8"), blocks), encoding="utf-8")


def _machine() -> str:
    blas = next(each for each in threadpool_info() if each["user_api"] == "blas")
    versions = ", ".join(f"{name} {version}" for name, version in of_libraries().items())
    return (
        f"Machine: {cpu_name()}, {os.cpu_count()} cores, {platform.system()}; "
        f"{blas['internal_api']} with the {blas.get('architecture', 'default')} kernel; "
        f"Python {platform.python_version()}, {versions}."
    )


if __name__ == "__main__":
    main()
