"""ARFF files, with labels named the Mulan way (an XML file) or the MEKA way (`-C n`)."""

import re
from array import array
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from insdif_cli.datasets.dataset import Dataset, Schema
from insdif_cli.datasets.formats.arff import mulan
from insdif_cli.datasets.formats.arff.rows import Rows
from insdif_cli.datasets.formats.arff.syntax import Header, quote, read_header
from insdif_cli.datasets.formats.layout import (
    DeclaredLabels,
    lay_out,
    outer_positions,
    positions_of,
)
from insdif_cli.datasets.formats.table import LABEL_WORDS, Origin, Table, to_dataset
from insdif_cli.datasets.formats.writing import is_sparse, number, rows_of
from insdif_cli.datasets.options import ReadOptions
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError


def read(files: list[File], options: ReadOptions, expected: Schema | None) -> Dataset:
    path, paths = files[0].path, [file.path for file in files]
    streams = [file.lines() for file in files]
    header, *others = map(read_header, files, streams)
    for other in others:
        _check_same_attributes(paths, header, other)
    names = [column.name for column in header.columns]
    layout = lay_out(path, names, options, lambda: _declared_labels(path, header), expected)
    used = {*layout.features, *layout.labels}
    for position, kind in header.text_types.items():
        if position in used:
            raise InputError(
                f"{path}: attribute {names[position]!r} is a {kind}, not a number to learn from. "
                "Leave it out with ignore_columns."
            )

    rows, lines, sizes = Rows(header.columns, used), array("q"), []
    for file, stream in zip(files, streams, strict=True):
        before = len(lines)
        for line_number, line in stream:
            try:
                if rows.add(line):
                    lines.append(line_number)
            except ValueError as error:
                raise file.error(line_number, str(error)) from error
        sizes.append(len(lines) - before)
        if not sizes[-1]:
            raise InputError(f"{file.path} has no rows after @data.")
    table = Table(header.columns, rows.matrix(), Origin(paths, lines, sizes[0]))
    if rows.is_sparse:
        _check_omitted_labels(table, layout.labels)
    split = _relation_option(header, "-split-number")
    n_train = split if 0 < split < len(lines) else None
    return to_dataset(table, layout, n_train, [note for file in files for note in file.notes])


def write(data: Dataset) -> Iterator[str]:
    """Labels come last. The relation says so, for MEKA, and says where a split falls."""
    split = f" -split-number {data.n_train}" if data.n_train else ""
    title = re.sub(r"\s+", "_", data.name)
    yield f"@relation {quote(f'{title}: -C -{len(data.label_names)}{split}')}\n\n"
    yield from (f"@attribute {quote(name)} numeric\n" for name in data.feature_names)
    yield from (f"@attribute {quote(name)} {{0,1}}\n" for name in data.label_names)
    yield "\n@data\n"
    for positions, values, labels in rows_of(data):
        cells = [number(value, missing="?") for value in values]
        if is_sparse(data):
            pairs = [f"{position} {cell}" for position, cell in zip(positions, cells, strict=True)]
            pairs += [f"{data.schema.width + place} 1" for place in labels.nonzero()[0]]
            yield "{" + ",".join(pairs) + "}\n"
        else:
            yield ",".join(cells + ["01"[on] for on in labels.tolist()]) + "\n"


def _relation_option(header: Header, flag: str) -> int:
    match = re.search(rf"(?:^|[\s:]){flag}\s+(-?\d{{1,18}})\b", header.relation)
    return int(match[1]) if match else 0


def _declared_labels(path: Path, header: Header) -> DeclaredLabels:
    count = _relation_option(header, "-C")
    if label_file := mulan.find_label_file(path):
        names = [column.name for column in header.columns]
        positions = positions_of(path, names, mulan.read_label_names(label_file), label_file.name)
        overruled = f", not by the relation's -C {count}" if count else ""
        return DeclaredLabels(positions, f"labels named by {label_file.name}{overruled}")
    if count:
        positions = outer_positions(path, list(range(len(header.columns))), abs(count), count > 0)
        return DeclaredLabels(positions, f"labels found by the relation's -C {count}")
    return DeclaredLabels(
        [],
        f"Put Mulan's {mulan.label_file_for(path).name} beside it, add MEKA's -C n to the "
        "relation's name, or give label_count or label_names.",
    )


def _check_same_attributes(paths: list[Path], train: Header, test: Header) -> None:
    for position, pair in enumerate(zip_longest(train.columns, test.columns), 1):
        if pair[0] != pair[1]:
            first, second = (
                f"{column.name} {column.categories or 'numeric'}" if column else "absent"
                for column in pair
            )
            raise InputError(
                f"{paths[0]} and {paths[1]} disagree: attribute {position} is {first} in the "
                f"first and {second} in the second."
            )


def _check_omitted_labels(table: Table, positions: list[int]) -> None:
    """An omitted value is the first declared. Writers of `{1,0}` may have meant it as 0."""
    for position in positions:
        (name, categories), written = table.columns[position], table.values[:, position].data
        first_is_on = categories and LABEL_WORDS.get(categories[0].lower()) == 1
        if first_is_on and 0 < len(written) < len(table.origin.lines) and not written.any():
            raise InputError(
                f"{table.origin.paths[0]}: label {name!r} declares its on value first, so the "
                "sparse rows that omit it have it on, as do all the others. Declare it as {0,1}."
            )
