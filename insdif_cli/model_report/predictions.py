"""A model's predictions as a file, written a block of rows at a time."""

import codecs
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pandas as pd
from scipy import sparse

from insdif_cli.arrays import Matrix, dense, names_by_row, top_k
from insdif_cli.datasets.formats.tabular.values import PREDICTED
from insdif_cli.errors import InputError
from insdif_cli.files import any_strings, as_csv, encodable, escape_formula

if TYPE_CHECKING:
    from insdif_cli.model.explanation import Reason

CHOSEN = PREDICTED
WHY = "why"
_EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_EXCEL_CHARACTERS = 32_767
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@any_strings()
def frame_of(
    kept: pd.DataFrame | None,
    label_names: list[str],
    scores: Matrix,
    chosen: Matrix,
    k: int | None,
    reasons: "Iterable[Reason] | None" = None,
) -> pd.DataFrame:
    """Return the kept columns, the chosen labels, any reasons, and all scores or the top k."""
    lists = pd.Series(names_by_row(chosen, label_names), name=CHOSEN).to_frame()
    if reasons is not None:
        lists[WHY] = _why(list(lists[CHOSEN]), reasons)
    shown = _top(label_names, scores, k) if k else _all(label_names, scores)
    frame = pd.concat([None if kept is None else kept.reset_index(drop=True), lists, shown], axis=1)
    # A label's score must not take the place of a kept column, such as that label's true value.
    names = dict.fromkeys(frame.columns[: -shown.shape[1]])
    for name in shown:
        while name in names:
            name = f"{name} (score)"
        names[name] = None
    return frame.set_axis(list(names), axis=1)


def _why(chosen: list[list[str]], reasons: "Iterable[Reason]") -> list[str]:
    """Return for each row such as `food: bread, soup; sport: goal`."""
    sources: list[dict[str, list[str]]] = [{label: [] for label in row} for row in chosen]
    for reason in reasons:
        sources[reason.row][reason.label].append(reason.source)
    return [
        "; ".join(f"{label}: {', '.join(each) or 'its frequency'}" for label, each in row.items())
        for row in sources
    ]


def _all(label_names: list[str], scores: Matrix) -> pd.DataFrame:
    """A label with no score has an empty cell."""
    frame = pd.DataFrame(dense(scores), columns=label_names)
    return frame.where(frame != 0) if sparse.issparse(scores) else frame


def _top(label_names: list[str], scores: Matrix, k: int) -> pd.DataFrame:
    places, values = top_k(scores, k)
    names = np.array([*label_names, None], object)
    columns: dict[str, Any] = {}
    for at in range(places.shape[1]):
        columns |= {f"label_{at + 1}": names[places[:, at]], f"score_{at + 1}": values[:, at]}
    return pd.DataFrame(columns)


@any_strings()
def _joined(frame: pd.DataFrame) -> pd.DataFrame:
    def join(names: list[str]) -> str:
        return ";".join(name.replace("\\", "\\\\").replace(";", "\\;") for name in names)

    return frame.assign(**{CHOSEN: frame[CHOSEN].map(join)})


@any_strings()
def write_plain_csv(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    for at, frame in enumerate(frames):
        text = as_csv(_joined(frame).rename(columns=escape_formula), header=at == 0)
        stream.write(text.encode(errors="backslashreplace"))


def _write_csv(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    """Excel takes a file for UTF-8 only if it has a byte order mark, which ASCII does not need."""
    with tempfile.TemporaryFile() as held:  # Only the last row may tell.
        write_plain_csv(frames, held)
        held.seek(0)
        if not all(map(bytes.isascii, iter(partial(held.read, 1 << 20), b""))):
            stream.write(codecs.BOM_UTF8)
        held.seek(0)
        shutil.copyfileobj(held, stream)


def _rows(frame: pd.DataFrame) -> Iterator[list[Any]]:
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
        yield [cell.tolist() if hasattr(cell, "tolist") else cell for cell in row]


def _write_json_lines(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    for frame in frames:
        records = (dict(zip(frame.columns, row, strict=True)) for row in _rows(frame))
        lines = (json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)
        stream.write("".join(lines).encode(errors="backslashreplace"))


@any_strings()
def _encodable(frame: pd.DataFrame) -> pd.DataFrame:
    def convert(cell: Any) -> Any:
        if isinstance(cell, list):
            return list(map(convert, cell))
        if isinstance(cell, dict):
            return {convert(key): convert(value) for key, value in cell.items()}
        return encodable(cell) if isinstance(cell, str) else cell

    frame = frame.rename(columns=encodable)
    for name in frame.select_dtypes(["object", "string"]):
        frame[name] = pd.Series(list(map(convert, frame[name])), frame.index, frame[name].dtype)
    return frame


def _write_parquet(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    writer = None
    for frame in frames:
        try:
            table = pa.Table.from_pandas(_encodable(frame), preserve_index=False)
            table = table.replace_schema_metadata()
            if writer is None:
                types = {
                    f.name: pa.string() if f.type == pa.null() else f.type for f in table.schema
                }
                writer = parquet.ParquetWriter(
                    stream, pa.schema(types | {CHOSEN: pa.list_(pa.string())})
                )
            writer.write_table(table.cast(writer.schema))
        except pa.ArrowException as error:
            raise InputError(
                f"A kept column has values of several types ({error}). Write CSV."
            ) from error
    assert writer
    writer.close()


def _write_excel(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    count = 1
    sheet = book.create_sheet("predictions")

    def cell(value: Any) -> Any:
        is_exact = isinstance(value, float | bool | None) or (
            isinstance(value, int) and abs(value) < 1e15
        )
        if is_exact:
            return value
        if len(str(value)) > _EXCEL_CHARACTERS or _NOT_IN_XML.search(str(value)):
            raise InputError(
                "A cell is too long for Excel, or has a control character or another that a "
                "workbook cannot hold. Write CSV."
            )
        text = WriteOnlyCell(sheet, encodable(str(value)))
        text.data_type = "s"  # and never a formula
        return text

    try:
        for frame in frames:
            if count == 1:
                sheet.append(list(map(cell, frame.columns)))
            if (count := count + len(frame)) > _EXCEL_ROWS or frame.shape[1] > _EXCEL_COLUMNS:
                raise InputError(
                    "There are too many rows or labels for Excel. Write CSV or Parquet."
                )
            for row in _rows(_joined(frame)):
                sheet.append(list(map(cell, row)))
    finally:
        book.save(stream)  # which also removes its temporary file


WRITERS = {
    ".csv": _write_csv,
    ".xlsx": _write_excel,
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
}


def writer_for(path: Path) -> Callable[[Iterable[pd.DataFrame], BinaryIO], None]:
    """A pipe or a device, such as /dev/stdout, is read by a program and not by Excel."""
    writer = WRITERS.get(path.suffix.lower(), _write_csv)
    is_stream = path.exists() and not path.is_file()
    return write_plain_csv if writer is _write_csv and is_stream else writer
