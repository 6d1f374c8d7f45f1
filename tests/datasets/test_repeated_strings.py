"""A string that a file stores once, and repeats, counts against the limit each time."""

import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from openpyxl.xml import constants
from pyarrow import parquet

from insdif_cli import InputError, load_dataset
from insdif_cli.datasets import limits
from insdif_cli.datasets.formats.parquet import read_batches
from tests.helpers import write

ROWS, TEXT = 2000, "a" * 20_000
REPEATED = pa.DictionaryArray.from_arrays(np.zeros(ROWS, np.int32), [TEXT])
COLUMNS = {
    "dictionary": (REPEATED, {"store_schema": False}),
    "categorical": (REPEATED, {}),
    "list": (pa.ListArray.from_arrays([0, *[ROWS] * ROWS], REPEATED), {"store_schema": False}),
    "struct": (pa.StructArray.from_arrays([REPEATED], ["a"]), {"store_schema": False}),
    "fixed": (REPEATED.cast(pa.string()).cast(pa.binary(len(TEXT))), {}),
    "prefixes": (
        REPEATED.cast(pa.string()),
        {"use_dictionary": False, "column_encoding": {"body": "DELTA_BYTE_ARRAY"}},
    ),
}


@pytest.fixture(autouse=True)
def lower_limit(monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_UP_TO", 4 * limits.MIB)


@pytest.mark.parametrize("kind", COLUMNS)
def test_parquet_is_refused_before_it_is_unpacked(kind, tmp_path):
    column, how = COLUMNS[kind]
    table = pa.table({"body": column, "y": np.arange(ROWS) % 2})
    parquet.write_table(table, path := tmp_path / "a.parquet", compression="zstd", **how)
    usual = pa.default_memory_pool()
    POOLS.append(pool := pa.proxy_memory_pool(usual))
    pa.set_memory_pool(pool)
    try:
        with pytest.raises(InputError, match="times its compressed size"):
            load_dataset(path, text_column="body", label_count=1)
        with pytest.raises(InputError, match="times its compressed size"):
            next(read_batches(path, limits.MIB))
    finally:
        pa.set_memory_pool(usual)
    assert pool.max_memory() < ROWS * len(TEXT) / 2


POOLS = []  # a pool must outlive all that was allocated from it


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_ordinary_strings_are_read_in_any_encoding(encoding):
    table = pa.table({"body": ["a b", None, "c"], "tags": [["x"], [], ["x", "y"]]})
    parquet.write_table(table, "a.parquet", use_dictionary=False, column_encoding=encoding)
    data = load_dataset("a.parquet", text_column="body", tags_column="tags")
    assert list(data.texts) == ["a b", "", "c"] and data.label_names == ["x", "y"]


@pytest.mark.slow
def test_a_workbooks_shared_strings_are_counted():
    book = openpyxl.Workbook()
    for row in [["body", "y"], *[[7, 1]] * ROWS]:
        book.active.append(row)
    book.save("plain.xlsx")
    # openpyxl writes no shared strings, so every 7 becomes a reference to one.
    part = b'<Override PartName="/xl/sharedStrings.xml" ContentType="%s"/></Types>'
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("a.xlsx", "w", 8) as shared:
        strings = f'<sst xmlns="{constants.SHEET_MAIN_NS}"><si><t>{TEXT}</t></si></sst>'
        shared.writestr("xl/sharedStrings.xml", strings)
        for name in plain.namelist():
            content = plain.read(name).replace(b't="n"><v>7<', b't="s"><v>0<')
            content = content.replace(b"</Types>", part % constants.SHARED_STRINGS.encode())
            shared.writestr(name, content)
    tracemalloc.start()
    with pytest.raises(InputError, match="times its compressed size"):
        load_dataset("a.xlsx", text_column="body", label_count=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < ROWS * len(TEXT) / 2


def test_a_configs_aliases_are_counted_by_their_length(insdif):
    text = f"name: &a {TEXT * 10}\nmetrics: [{', '.join(['*a'] * ROWS)}]"
    assert "past the limits" in insdif("run", write("a.yaml", text), code=2).stderr
