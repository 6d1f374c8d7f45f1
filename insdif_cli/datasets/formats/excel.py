"""Excel workbooks. A sheet is read as the CSV that it would be saved as, by the same rules."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import iterparse

from insdif_cli.datasets import limits
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.delimited import read_write as delimited
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.formats.tabular.frames import read_tables
from insdif_cli.datasets.formats.tabular.joining import Table
from insdif_cli.datasets.formats.tabular.layout import loose
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File, checked_archive, damage_reported
from insdif_cli.errors import InputError, counted, listing, suggest

_ESCAPED_CONTROL = re.compile(r"_x(000[1-9A-F]|001[\dA-F])_")
Rows = dict[int, list[Any]]  # those that hold a value, by their numbers from 1


def read(files: list[File], options: Request) -> Dataset:
    return read_tables(tables_of(files, options), options)


def tables_of(files: list[File], options: Request) -> list[Table]:
    return delimited.tables_of([_as_csv(file, options) for file in files], options)


def _as_csv(file: File, options: Request) -> File:
    from openpyxl.reader.excel import ExcelReader

    with damage_reported(file.path, "an Excel workbook"):
        archive = checked_archive(file)
        reader = ExcelReader(io.BytesIO(file.content), read_only=True, data_only=True)
        reader.read()
        sheets = {sheet.title: sheet for sheet in reader.wb.worksheets}
        title = _chosen(file, sheets, options)
        rows = dict(_filled_rows(file, sheets[title]))
        part = next(link.target for each, link in reader.parser.find_sheets() if each.name == title)
        # A program that writes formulas gives them no value or 0, and asks for them to be computed.
        is_pending = b"fullCalcOnLoad" in archive.read(reader.parser.workbook_part_name)
        merged, uncomputed = _merged_and_uncomputed(archive.read(part), is_pending)
        if count := sum(_fill_down(rows, span) for span in merged):
            file.notes.append(f"{counted(count, 'row')} took the value of a merged cell")
    table = file.with_text(_text(file, rows), separator=",")
    if uncomputed:
        _check_formulas(table, uncomputed, options)
    return table


def _chosen(file: File, sheets: dict[str, Any], options: Request) -> str:
    """A model's sheet is only a default, since a later workbook may have another name for it."""
    if options.sheet is not None and options.sheet in sheets:
        return options.sheet
    if options.is_given("sheet"):
        raise InputError(
            f"{file.path} has no sheet {options.sheet!r}. {suggest(str(options.sheet), sheets)}"
        )
    filled = [title for title, sheet in sheets.items() if any(_filled_rows(file, sheet))]
    if not filled:
        raise InputError(f"{file.path} is empty.")
    if filled[1:]:
        raise InputError(f"{file.path} has several filled sheets: {listing(filled)}. Give sheet.")
    return filled[0]


def _filled_rows(file: File, sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    sheet.reset_dimensions()  # the size that a sheet states is often wrong
    n_cells = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        n_cells += len(row) + 1
        limits.check_compression_ratio(file.path, len(file.content), 8 * n_cells)
        if any(cell is not None for cell in row):
            yield number, list(row)


def _merged_and_uncomputed(xml: bytes, is_pending: bool) -> tuple[list[str], list[str]]:
    """Return the merged ranges, and the cells with a formula but no result. openpyxl skips both."""
    merged: list[str] = []
    uncomputed: list[str] = []
    if not re.search(rb"<(?:\w+:)?(?:mergeCell|f)\b", xml):
        return merged, uncomputed
    for _, element in iterparse(io.BytesIO(xml)):
        kind = element.tag.rpartition("}")[2]
        if kind == "mergeCell":
            merged.append(element.attrib["ref"])
        elif kind == "c" and element.find("{*}f") is not None:
            value = element.findtext("{*}v")
            if (not value and element.get("t") != "str") or (value == "0" and is_pending):
                uncomputed.append(element.attrib["r"])
        elif kind == "row":
            element.clear()
    return merged, uncomputed


def _fill_down(rows: Rows, span: str) -> int:
    """A merged cell stands for each of its rows that holds anything else. Return their number."""
    from openpyxl.utils import range_boundaries

    column, first, _, last = range_boundaries(span)
    top = rows.get(first, [])
    if len(top) < column or top[column - 1] is None:
        return 0
    below = [rows[n] for n in range(first + 1, min(last, next(reversed(rows))) + 1) if n in rows]
    for row in below:
        row += [None] * (column - len(row))
        row[column - 1] = top[column - 1]
    return len(below)


def _text(file: File, rows: Rows) -> str:
    width = max(map(len, rows.values()), default=0)
    height = max(rows, default=0)
    # A workbook stores a string once, however many cells show it.
    characters = sum(len(cell) for row in rows.values() for cell in row if isinstance(cell, str))
    limits.check_compression_ratio(
        file.path, len(file.content), max(8 * height * width, characters)
    )
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for number in range(1, height + 1):
        cells = [_unescaped(cell) for cell in rows.get(number, ())]
        writer.writerow([*cells, *[None] * (width - len(cells))])
    return text.getvalue()


def _unescaped(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    text = _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), cell)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check_formulas(table: File, cells: list[str], options: Request) -> None:
    """Refuse a formula with no result, unless its column is not read."""
    from openpyxl.utils import coordinate_to_tuple

    names = Sheet(table, keeps_empty=True).names
    wanted = {*map(loose, options.named_columns)}
    unread = {*map(loose, options.ignore_columns or ())}
    if not options.needs_labels and options.tags_column not in options.kept:
        wanted.discard(loose(options.tags_column or ""))
    if options.features is not None or (
        options.feature_columns is not None and not options.label_count
    ):
        unread |= {*map(loose, names)} - wanted
    for cell in cells:
        column = coordinate_to_tuple(cell)[1]
        if column <= len(names) and loose(names[column - 1]) not in unread:
            raise InputError(
                f"{table.path}, cell {cell}, column {names[column - 1]!r}: its formula has never "
                "been computed. Open the workbook in a spreadsheet program, and save it."
            )
