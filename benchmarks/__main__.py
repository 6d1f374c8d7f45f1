"""`python -m benchmarks [GROUP]... [--write]`"""

import os
import platform
from collections.abc import Callable, Iterable
from typing import Any

import click
from tabulate import tabulate
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks import (
    cores,
    few_rows,
    many_labels,
    own_method,
    paper,
    predicting,
    quality,
    selecting,
    training,
)
from docs.pages import PAGES, rewrite
from insdif_cli.experiment.machine import cpu_name
from insdif_cli.experiment.methods.versions import of_libraries

GROUPS: dict[str, Callable[[], Iterable[Any]]] = {
    "paper": paper.rows,
    "own-method": own_method.rows,
    "network": own_method.network_rows,
    "selectors": selecting.rows,
    "text": training.text_rows,
    "table": training.table_rows,
    "many-labels": many_labels.rows,
    "predicting": predicting.rows,
    "in-use": predicting.in_use_rows,
    "cores": cores.rows,
    "quality": quality.rows,
    "few-rows": few_rows.rows,
    "names-and-unknown": few_rows.time_rows,
    "label-trees": many_labels.peer_rows,
}
_TARGETS = "Work", "Measured", "Result", "Target", "Met"
_HEADERS: dict[str, tuple[str, ...]] = {
    "quality": quality.HEADER,
    "few-rows": few_rows.HEADER,
    "label-trees": many_labels.PEERS_HEADER,
}


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@click.option("--write", is_flag=True, help="Put the results in the manual.")
def main(groups: tuple[str, ...], write: bool) -> None:
    """Measure every target, or those of some groups."""
    threadpool_limits(1)
    for group in groups or GROUPS:
        rows = list(GROUPS[group]())
        header = _HEADERS.get(group, _TARGETS)
        click.echo(_table(rows, header) + "\n")
        shown = _HEADERS.get(group, _TARGETS[:3])  # the manual has no use for our targets
        for page in PAGES if write else ():
            rewrite(page, {group: _table(rows, shown), "machine": _machine()})


def _table(rows: list[Any], header: tuple[str, ...]) -> str:
    return tabulate([row[: len(header)] for row in rows], header, "github", disable_numparse=True)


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
