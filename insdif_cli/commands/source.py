"""The flags that say how to read a data file, shared by every command that takes one."""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

import click

from insdif_cli.datasets.options import OPTIONS


def split_names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    import csv

    rows = (next(csv.reader([text.replace("\n", " ")], skipinitialspace=True)) for text in given)
    return [name for row in rows for name in row] if given else None


def _flag(option: Any) -> Any:
    meaning, formats, metavar = option.metadata.values()
    kind = get_args(option.type)[0]
    how: dict[str, Any] = {"type": kind, "metavar": metavar}
    if kind == list[str]:
        how = {"multiple": True, "callback": split_names, "metavar": "A,B,..."}
    elif list[str] in get_args(option.type):  # a name may have a comma, so the flag is repeated
        how |= {"multiple": True, "callback": lambda _, __, names: list(names) or None}
        meaning += ", by repeating the flag"
    elif get_origin(kind) is Literal:
        how = {"type": click.Choice(get_args(kind))}
    text = f"{meaning} ({', '.join(formats)})." if formats else f"{meaning}."
    return click.option(f"--{option.name.replace('_', '-')}", help=text, **how)


def file_flags(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = _flag(option)(command)
    text = "A second file, holding the test rows."
    return click.option("--test-path", metavar="FILE", help=text)(command)
