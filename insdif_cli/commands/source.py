"""The flags that say how to read a data file, shared by every command that takes one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click

from insdif_cli.commands.output import Status
from insdif_cli.datasets.options import OPTIONS, ReadOptions

if TYPE_CHECKING:
    from insdif_cli.datasets.dataset import Dataset, Schema


def split_names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    import csv

    rows = (next(csv.reader([text.replace("\n", " ")], skipinitialspace=True)) for text in given)
    return [name for row in rows for name in row] or None


def _flag(option: Any) -> Any:
    meaning, formats, metavar = option.metadata.values()
    kind = get_args(option.type)[0]
    how: dict[str, Any] = {"type": kind, "metavar": metavar}
    if kind == list[str]:
        how = {"multiple": True, "callback": split_names, "metavar": "A,B,..."}
    elif get_origin(kind) is Literal:
        how = {"type": click.Choice(get_args(kind))}
    text = f"{meaning} ({', '.join(formats)})." if formats else f"{meaning}."
    return click.option(f"--{option.name.replace('_', '-')}", help=text, **how)


def reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = _flag(option)(command)
    text = "A second file, holding the test rows."
    return click.option("--test-path", metavar="FILE", help=text)(command)


def read_source(source: str, flags: dict[str, Any], expected: "Schema | None" = None) -> "Dataset":
    from insdif_cli.datasets.load import load

    with Status() as status:
        return load(source, flags["test_path"], _options(flags), status.download, expected)


def read_pieces(source: str, flags: dict[str, Any], expected: "Schema") -> "Iterator[Dataset]":
    from insdif_cli.datasets.load import load_in_pieces

    said = set[str]()
    with Status() as status:
        for data in load_in_pieces(
            source, flags["test_path"], _options(flags), status.download, expected
        ):
            echo_guesses(replace(data, notes=tuple(n for n in data.notes if n not in said)))
            said.update(data.notes)
            yield data


def _options(flags: dict[str, Any]) -> ReadOptions:
    return ReadOptions(**{name: value for name, value in flags.items() if name != "test_path"})


def echo_guesses(data: "Dataset") -> None:
    if notes := [note for note in data.notes if note not in data.warnings]:
        click.echo(f"{data.name}: {'; '.join(notes)}.", err=True)
    for text in data.warnings:
        click.echo(f"Warning: {data.name}: {text}.", err=True)
