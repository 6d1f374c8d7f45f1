"""The file formats, and how to tell which one a file has."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats import excel, fasttext, json_rows, npz, parquet
from insdif_cli.datasets.formats.arff import read_write as arff
from insdif_cli.datasets.formats.delimited import read_write as delimited
from insdif_cli.datasets.formats.libsvm import read_write as libsvm
from insdif_cli.datasets.formats.matlab import matrices as matlab
from insdif_cli.datasets.formats.matlab.variables import HDF5_SIGNATURE
from insdif_cli.datasets.formats.tabular.joining import Table
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File, uncompressed_name
from insdif_cli.errors import InputError


class Format(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    read: Callable[[list[File], Request], Dataset]
    write: Callable[[Dataset], Iterator[str]] | None = None
    tables_of: Callable[[list[File], Request], list[Table]] | None = None  # if it has columns


FORMATS = {
    "arff": Format("ARFF", (".arff",), arff.read, arff.write),
    "libsvm": Format("LibSVM", (".svm", ".libsvm", ".svmlight"), libsvm.read, libsvm.write),
    "csv": Format("CSV", (".csv",), delimited.read, delimited.write, delimited.tables_of),
    "tsv": Format(
        "CSV",
        (".tsv", ".tab"),
        delimited.read,
        partial(delimited.write, mark="\t"),
        delimited.tables_of,
    ),
    "matlab": Format("MATLAB", (".mat",), matlab.read),
    "excel": Format("Excel", (".xlsx", ".xlsm"), excel.read, None, excel.tables_of),
    "parquet": Format("Parquet", (".parquet", ".pq"), parquet.read, None, parquet.tables_of),
    "jsonl": Format("JSON Lines", (".jsonl", ".ndjson"), json_rows.read, None, json_rows.tables_of),
    "fasttext": Format("fastText", (), fasttext.read),
    "npz": Format("NumPy", (".npz",), npz.read),
}
_LIBSVM_ROW = re.compile(r"(?:[\d,\s]*\s)?(?:\d+|qid):[-+.\deE]+(?:\s|$)")
_ZIP = b"PK\x03\x04"
_ARCHIVES = (_ZIP, b"\xd0\xcf\x11\xe0", b"\xfd7zXZ", b"Rar!", b"7z\xbc\xaf")
_AS_PARQUET = 'Save it as Parquet, as in pandas.read_feather(FILE).to_parquet("data.parquet").'
_NOT_READ = {
    b"\x93NUMPY": (
        "one NumPy array, with no labels beside it",
        'Save both, as in numpy.savez("data.npz", X=X, Y=Y), or pass them to Model.fit.',
    ),
    b"ARROW1\0": ("a Feather or Arrow file", _AS_PARQUET),
    b"FEA1\0": ("a Feather file", _AS_PARQUET),
    b"\xff\xff\xff\xff": (
        "an Arrow stream",
        "Save it as Parquet, as Hugging Face's to_parquet does.",
    ),
}
_COLUMN_OPTIONS = ("text_column", "tags_column", "label_names", "label_count")


def by_suffix(path: Path) -> Format | None:
    suffix = uncompressed_name(path).suffix.lower()
    return next((each for each in FORMATS.values() if suffix in each.suffixes), None)


def detect(file: File, options: Request | None = None) -> Format:
    """Tell the format by its signature, else by the extension, else by the first rows."""
    head = file.content[:128]
    named = by_suffix(file.path)
    if head.startswith(b"PAR1") and b"\0" in head:
        return FORMATS["parquet"]
    if head.startswith(_ZIP) and b".npy" in head:
        return FORMATS["npz"]
    if head.startswith(_ZIP) and (b"xl/workbook" in file.content or named is FORMATS["excel"]):
        return FORMATS["excel"]
    if head.startswith(_ARCHIVES):
        problem = f"{file.path} is an archive, or a workbook of another kind than .xlsx."
        raise InputError(f"{problem} Unpack it, or save it as .xlsx or CSV.")
    for signature, (kind, way_out) in _NOT_READ.items():
        if head.startswith(signature):
            raise InputError(f"{file.path} is {kind}. {way_out}")
    is_matlab = head.startswith(b"MATLAB") and head.endswith((b"IM", b"MI"))
    if is_matlab or head.startswith(HDF5_SIGNATURE):
        return FORMATS["matlab"]
    if named and named.title in ("MATLAB", "Parquet", "NumPy") and b"\0" in head:
        return named
    content = (line[:200].strip() for _, line in islice(file.lines(), 10_000))
    lines = list(islice((line for line in content if line and line[0] not in "%#"), 20))
    if lines and lines[0].lower().startswith(("@relation", "@attribute")):
        return FORMATS["arff"]
    opening = r"[\[{]" if file.path.suffix == ".json" else r'\[?\s*\{\s*"'
    if re.match(opening, " ".join(lines)):
        return FORMATS["jsonl"]
    if options and not options.is_given(*_COLUMN_OPTIONS) and _is_fasttext(file, named, options):
        return FORMATS["fasttext"]
    return named or FORMATS["libsvm" if any(map(_LIBSVM_ROW.match, lines)) else "csv"]


def _is_fasttext(file: File, named: Format | None, options: Request) -> bool:
    """For a model that was trained on that format, so are lines with no tags."""
    lines = list(islice((line for _, line in file.lines() if line.strip()), 20))
    has_tags = sum(bool(fasttext.TAG.search(line)) for line in lines) > len(lines) / 2
    return has_tags or (options.tags_column == fasttext.PREFIX and not named and bool(lines))
