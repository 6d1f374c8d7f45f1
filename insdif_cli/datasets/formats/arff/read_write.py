"""ARFF files, with labels named the Mulan way (an XML file) or the MEKA way (`-C n`)."""

import re
from array import array
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import numpy as np

from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.arff import mulan, relation
from insdif_cli.datasets.formats.arff.rows import ArffRows
from insdif_cli.datasets.formats.arff.syntax import ArffHeader, quote, read_header
from insdif_cli.datasets.formats.tabular import identifiers
from insdif_cli.datasets.formats.tabular.layout import (
    DeclaredLabels,
    lay_out,
    outer_positions,
    positions_of,
)
from insdif_cli.datasets.formats.tabular.table import LABEL_WORDS, ParsedTable, to_dataset
from insdif_cli.datasets.formats.writing import is_sparse, number, rows_of
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError


def read(files: list[File], options: Request) -> Dataset:
    path = files[0].path
    paths = [file.path for file in files]
    streams = [file.lines() for file in files]
    header, *others = map(read_header, files, streams)
    for other in others:
        _check_same_attributes(paths, header, other)
    names = [column.name for column in header.columns]
    layout = lay_out(path, names, options, lambda: _declared_labels(files[0], header))
    if (inputs := header.roles.get("@input")) and options.n_features is None:
        listed = set(positions_of(path, names, inputs, "@inputs"))
        layout = layout._replace(features=[at for at in layout.features if at in listed])
    used = {*layout.features, *layout.labels}
    for position, kind in header.text_types.items():
        if position in used:
            raise InputError(
                f"{path}: attribute {names[position]!r} is a {kind}, not a number to learn from. "
                "Leave it out with ignore_columns."
            )

    rows = ArffRows(header.columns, used)
    lines = array("q")
    sizes = []
    for file, stream, its_header in zip(files, streams, (header, *others), strict=True):
        rows.follow(its_header.columns)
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
    table = ParsedTable(header.columns, rows.matrix(), Origin(paths, lines, sizes[0]))
    if rows.is_sparse:
        _check_omitted_labels(table, layout.labels)
    notes = [note for file in files for note in file.notes]
    if layout.requested is None:
        settled = set(positions_of(path, names, options.trusted_columns or (), "trusted_columns"))
        free = [
            at for at in layout.features if options.feature_columns is None and at not in settled
        ]
        numbering = _numbering_the_rows(table)
        dropped = [at for at in free if at in numbering or _identifies(table, at)]
        layout = layout._replace(features=[at for at in layout.features if at not in dropped])
        notes += (identifiers.NOTE.format(repr(names[at])) for at in dropped)
        if not layout.features:
            raise InputError(f"{path} has no feature left: {notes[-1]}.")
    n_train = relation.training_rows(header.relation, len(lines))
    return to_dataset(table, layout, n_train, notes)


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


def _numbering_the_rows(table: ParsedTable) -> set[int]:
    training = table.values[: table.origin.n_train]
    n_filled = np.ravel((training != 0).sum(axis=0))
    return {
        at
        for at in np.flatnonzero(2 * n_filled > training.shape[0]).tolist()  # few, if it is sparse
        if not table.columns[at].categories
        and identifiers.counts_the_rows(table.column(at)[: training.shape[0]])
    }


def _identifies(table: ParsedTable, position: int) -> bool:
    name, categories, *_ = table.columns[position]
    rows = table.origin.n_train
    may = len(categories) >= rows if categories else identifiers.is_named_like_one(name)
    return may and identifiers.identifies(name, table.column(position), [rows], bool(categories))


def _declared_labels(file: File, header: ArffHeader) -> DeclaredLabels:
    path = file.path
    names = [column.name for column in header.columns]
    count, mover = relation.label_count(header.relation)
    places = list(range(len(names)))
    if label_file := mulan.find_label_file(path):
        listed = mulan.read_label_names(label_file, file.encoding)
        positions = positions_of(path, names, listed, label_file.name)
        agrees = sorted(positions) == (places[:count] if count > 0 else places[count:])
        overruled = f", not by the relation's -C {count}" if count and not agrees else ""
        return DeclaredLabels(positions, f"labels named by {label_file.name}{overruled}")
    if outputs := header.roles.get("@output"):
        positions = positions_of(path, names, outputs, "@outputs")
        return DeclaredLabels(positions, "labels named by KEEL's @outputs")
    if mover:
        problem = f"its -C {count} may be stale, since Weka's {mover} filter was applied after it"
        return DeclaredLabels([], problem, is_stale=True)
    if count:
        positions = outer_positions(path, places, abs(count), count > 0)
        return DeclaredLabels(positions, f"labels found by the relation's -C {count}")
    return DeclaredLabels(
        [],
        f"Put Mulan's {mulan.label_file_for(path).name} beside it, add MEKA's -C n to the "
        "relation's name, or give label_count or label_names.",
    )


def _check_same_attributes(paths: list[Path], train: ArffHeader, test: ArffHeader) -> None:
    for position, pair in enumerate(zip_longest(train.columns, test.columns), 1):
        if (
            len({column and (column.name, frozenset(column.categories or ())) for column in pair})
            > 1
        ):
            first, second = (
                f"{column.name} {column.categories or 'numeric'}" if column else "absent"
                for column in pair
            )
            raise InputError(
                f"{paths[0]} and {paths[1]} disagree: attribute {position} is {first} in the "
                f"first and {second} in the second."
            )


def _check_omitted_labels(table: ParsedTable, positions: list[int]) -> None:
    """An omitted value is the first declared. Writers of `{1,0}` may have meant it as 0."""
    for position in positions:
        name, categories, *_ = table.columns[position]
        written = table.values[:, position].data
        first_is_on = categories and LABEL_WORDS.get(categories[0].lower()) == 1
        if first_is_on and 0 < len(written) < len(table.origin.lines) and not written.any():
            raise InputError(
                f"{table.origin.paths[0]}: label {name!r} declares its on value first, so the "
                "sparse rows that omit it have it on, as do all the others. Declare it as {0,1}."
            )
