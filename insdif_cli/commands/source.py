"""The flags that say how to read a data file, shared by every command that takes one."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from insdif_cli.commands.output import Status

if TYPE_CHECKING:
    from insdif_cli.datasets.dataset import Dataset, Schema


def _names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    import csv

    rows = (next(csv.reader([text.replace("\n", " ")], skipinitialspace=True)) for text in given)
    return [name for row in rows for name in row] or None


_NAMES: dict[str, Any] = {"multiple": True, "callback": _names, "metavar": "A,B,..."}
_BASE: dict[str, Any] = {"type": int, "metavar": "0|1"}
_FLAGS = [
    click.option("--test-path", metavar="FILE", help="A second file, holding the test rows."),
    click.option("--label-count", type=int, metavar="N", help="This many columns are labels."),
    click.option(
        "--label-location",
        type=click.Choice(["start", "end"]),
        help="Where they are.  [default: end]",
    ),
    click.option("--label-names", **_NAMES, help="The columns that are labels."),
    click.option("--ignore-columns", **_NAMES, help="Columns to leave out."),
    click.option("--features-variable", metavar="NAME", help="MATLAB: the matrix of features."),
    click.option("--labels-variable", metavar="NAME", help="MATLAB: the matrix of labels."),
    click.option("--first-feature", **_BASE, help="LibSVM: the first feature's index."),
    click.option("--first-label", **_BASE, help="LibSVM: the first label's index."),
]


def reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def read_source(source: str, flags: dict[str, Any], expected: "Schema | None" = None) -> "Dataset":
    from insdif_cli.datasets.dataset import ReadOptions
    from insdif_cli.datasets.load import load

    options = ReadOptions(**{name: value for name, value in flags.items() if name != "test_path"})
    with Status() as status:
        return load(source, flags["test_path"], options, status.download, expected)


def echo_guesses(data: "Dataset") -> None:
    if data.notes:
        click.echo(f"{data.name}: {'; '.join(data.notes)}.", err=True)
