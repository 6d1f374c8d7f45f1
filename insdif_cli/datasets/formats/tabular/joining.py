"""The tables of several files as one."""

from collections import Counter
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from insdif_cli.datasets.formats.tabular.layout import loose, positions_of
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError, listing

# With these a table can say for itself what its labels and its split are.
LABEL_PREFIX = "label:"
SPLIT_COLUMN = "insdif:split"


class Table(NamedTuple):
    """One file's cells. The frame's index is each row's number in that file."""

    path: Path
    frame: pd.DataFrame
    unit: str = "row"  # of those numbers
    notes: tuple[str, ...] = ()
    is_named: bool = True  # or its columns' names are made up, and requested ones match by position
    doubted_marks: str = ","  # the decimal marks that may separate thousands instead
    tag_names: list[str] | None = None  # for tags that are written as numbers


def joined(tables: list[Table], n_training: int, options: Request) -> tuple[Table, Origin]:
    """The first `n_training` are matched by their columns' names. Any other is a test file."""
    first = tables[0]
    notes = [note for table in tables for note in table.notes]
    frames = [table.frame for table in tables]
    for table in tables:
        if table.frame.empty:
            raise InputError(f"{table.path} has no rows.")
        if table.tag_names != first.tag_names:
            raise InputError(f"{first.path} and {table.path} do not number the same tags.")
    if n_training > 1 and all(table.is_named for table in tables):
        frames, left_out = _with_shared_columns(tables, options)
        notes += [f"left out, as not once in every file: {listing(left_out)}"] if left_out else []
    else:
        for table in tables[1:]:
            _check_same_columns(first, table)
    frame = pd.concat(frames)
    *later_starts, n_train = accumulate(map(len, frames[:n_training]))
    paths = [table.path for table in tables]
    unit = first.unit if all(table.unit == first.unit for table in tables) else "row"
    marks = "".join(table.doubted_marks for table in tables)
    whole = first._replace(frame=frame, notes=tuple(dict.fromkeys(notes)), doubted_marks=marks)
    return whole, Origin(paths, list(frame.index), n_train, unit, later_starts)


def _check_same_columns(first: Table, second: Table) -> None:
    for position, names in enumerate(zip_longest(first.frame, second.frame), 1):
        if names[0] != names[1]:
            raise InputError(
                f"{first.path} and {second.path} disagree: column {position} is {names[0]!r} in "
                f"the first and {names[1]!r} in the second."
            )


def _with_shared_columns(
    tables: list[Table], options: Request
) -> tuple[list[pd.DataFrame], list[str]]:
    """Return the frames with the columns that they all have, and the names of the others."""
    labels = _label_columns(tables, options)
    tables = [_with_unknown(table, labels) for table in tables]
    names = [list(map(str, table.frame)) for table in tables]
    for table, its_names in zip(tables, names, strict=True):
        positions_of(table.path, its_names, options.named_columns, "an option")
        if SPLIT_COLUMN in its_names:
            raise InputError(f"{table.path} has a test part, so it cannot be one of several files.")
    counts = [Counter(map(loose, each)) for each in names]
    shared = [name for name in names[0] if all(each[loose(name)] == 1 for each in counts)]
    kept = set(map(loose, shared))
    others = list(dict.fromkeys(name for each in names for name in each if loose(name) not in kept))
    ignored = set(map(loose, options.ignore_columns or ()))
    doubtful = [name for name in others if name and loose(name) not in ignored]
    if doubtful and options.label_count:
        raise InputError(
            f"{listing(doubtful)} is not in every one of {listing(each.path for each in tables)}, "
            "and may be a label. Give label_names, or ignore_columns."
        )
    frames = []
    for table, its_names in zip(tables, names, strict=True):
        frame = table.frame.iloc[:, positions_of(table.path, its_names, shared, "a file")]
        # What is ignored need not be in every file.
        absent = {name: None for name in others if loose(name) in ignored}
        frames.append(frame.set_axis(shared, axis=1).assign(**absent))
    return frames, doubtful


def _label_columns(tables: list[Table], options: Request) -> list[str]:
    named = set(map(loose, options.label_names or ()))
    names = (str(name) for table in tables for name in table.frame)
    labels = [name for name in names if loose(name) in named or name.startswith(LABEL_PREFIX)]
    return list({loose(name): name for name in labels}.values())


def _with_unknown(table: Table, labels: list[str]) -> Table:
    """A label that a file has no column for is unknown in its rows."""
    present = {loose(str(name)) for name in table.frame}
    lacking = {name: "?" for name in labels if loose(name) not in present}
    return table._replace(frame=table.frame.assign(**lacking))
