"""CSV and TSV files, as spreadsheets and data frames save them."""

import csv
import io
from collections.abc import Iterator

from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.formats.tabular.frames import read_tables
from insdif_cli.datasets.formats.tabular.joining import LABEL_PREFIX, SPLIT_COLUMN, Table
from insdif_cli.datasets.formats.tabular.layout import loose
from insdif_cli.datasets.formats.writing import number, rows_of
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.files import escape_formula


def read(files: list[File], options: Request) -> Dataset:
    return read_tables(tables_of(files, options), options)


def tables_of(files: list[File], options: Request) -> list[Table]:
    wanted = set(map(loose, options.verbatim_columns))
    for file in files:  # in a single column of text, spaces would be taken to separate cells
        if loose(next(file.lines(), (0, ""))[1].strip('" ')) in wanted:
            file.separator = ","
    sheets = [Sheet(file, not options.needs_labels, options.verbatim_columns) for file in files]
    # pandas would misread a category such as 007, and numbers with another decimal mark.
    as_text = any(each.may_have_decimal_commas for each in sheets) or any(
        column.kind or any(word[:1].isdigit() for word in column.categories or ())
        for column in options.features or ()
    )
    tables = []
    for sheet in sheets:
        texts = [at for at, name in enumerate(sheet.names) if loose(name) in wanted]
        frame = sheet.frame(as_text, texts).set_axis(sheet.names, axis=1).set_axis(sheet.lines)
        how = tuple(sheet.notes), sheet.is_named, sheet.doubted_marks
        tables.append(Table(sheet.file.path, frame, "line", *how))
    return tables


def write(data: Dataset, mark: str = ",") -> Iterator[str]:
    names = [SPLIT_COLUMN] if data.n_train else []
    names += map(escape_formula, data.feature_names)
    names += (LABEL_PREFIX + name for name in data.label_names)
    header = io.StringIO()
    csv.writer(header, delimiter=mark, lineterminator="\n", quoting=csv.QUOTE_ALL).writerow(names)
    yield header.getvalue()
    for row, (positions, values, on) in enumerate(rows_of(data)):
        cells = ["0"] * data.schema.width + ["01"[label] for label in on.tolist()]
        for position, value in zip(positions, values, strict=True):
            cells[position] = number(value, missing="")
        part = ["train" if row < data.n_train else "test"] if data.n_train else []
        yield mark.join(part + cells) + "\n"
