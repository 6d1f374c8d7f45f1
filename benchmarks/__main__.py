"""`python -m benchmarks [GROUP]... [--write]`"""

import os
import platform

import click
from tabulate import tabulate
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks import commands, cores, labels, large, predicting, scale, text
from docs.pages import ROOT, rewrite
from insdif_cli.experiment.machine import cpu_name
from insdif_cli.experiment.methods.versions import of_libraries

GROUPS = {
    "scale": scale.rows,
    "large": large.rows,
    "labels": labels.rows,
    "predicting": predicting.rows,
    "text": text.rows,
    "paper": commands.paper_rows,
    "cores": cores.rows,
    "first-run": commands.first_run_rows,
}


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@click.option("--write", is_flag=True, help="Put the results in docs/performance.md.")
def main(groups: tuple[str, ...], write: bool) -> None:
    """Measure every target, or those of some groups."""
    threadpool_limits(1)
    for group in groups or GROUPS:
        rows = list(GROUPS[group]())
        width = None if any(row.met for row in rows) else 3
        header = ["Work", "Measured", "Result", "Target", "Met"][:width]
        table = tabulate([row[:width] for row in rows], header, "github", disable_numparse=True)
        click.echo(table + "\n")
        if write:
            rewrite(ROOT / "docs/performance.md", {group: table, "machine": _machine()})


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
