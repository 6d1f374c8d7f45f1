"""The file formats, and how to tell which one a file has."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from insdif_cli.datasets import arff, delimited, libsvm, matlab
from insdif_cli.datasets.dataset import Dataset, ReadOptions, Schema
from insdif_cli.datasets.layout import COLUMN_OPTIONS
from insdif_cli.datasets.matlab_file import HDF5_SIGNATURE
from insdif_cli.datasets.text import TextFile, open_unpacked, uncompressed_name
from insdif_cli.errors import InputError


class Format(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    options: tuple[str, ...]
    # Given a schema, a reader finds a model's features and needs no labels.
    read: Callable[[list[Path], ReadOptions, Schema | None], Dataset]
    write: Callable[[Dataset], Iterator[str]] | None = None


FORMATS = {
    "arff": Format("ARFF", (".arff",), COLUMN_OPTIONS, arff.read, arff.write),
    "libsvm": Format(
        "LibSVM", (".svm", ".libsvm", ".svmlight"), libsvm.OPTIONS, libsvm.read, libsvm.write
    ),
    "csv": Format("CSV", (".csv",), COLUMN_OPTIONS, delimited.read, delimited.write),
    "tsv": Format(
        "CSV",
        (".tsv", ".tab"),
        COLUMN_OPTIONS,
        delimited.read,
        partial(delimited.write, separator="\t"),
    ),
    "matlab": Format("MATLAB", (".mat",), matlab.OPTIONS, matlab.read),
}
_LIBSVM_ROW = re.compile(r"(?:[\d,\s]*\s)?\d+:[-+.\deE]+(?:\s|$)")
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xfd7zXZ", b"Rar!", b"7z\xbc\xaf")


def by_suffix(path: Path) -> Format | None:
    suffix = uncompressed_name(path).suffix.lower()
    return next((each for each in FORMATS.values() if suffix in each.suffixes), None)


def detect(path: Path) -> Format:
    """By a signature in the content, else by the extension, else by the look of the first rows."""
    with open_unpacked(path) as stream:
        head = stream.read(128)
    if not head:
        raise InputError(f"{path} is empty.")
    if head.startswith(_ARCHIVES):
        raise InputError(f"{path} is a workbook or an archive. Save it as CSV, or unpack it.")
    is_matlab = head.startswith(b"MATLAB") and head.endswith((b"IM", b"MI"))
    if (
        is_matlab
        or head.startswith(HDF5_SIGNATURE)
        or (b"\0" in head and by_suffix(path) is FORMATS["matlab"])
    ):
        return FORMATS["matlab"]
    content = (line[:200].strip() for _, line in islice(TextFile(path).lines(), 10_000))
    lines = list(islice((line for line in content if line and line[0] not in "%#"), 20))
    if lines and lines[0].lower().startswith(("@relation", "@attribute")):
        return FORMATS["arff"]
    return by_suffix(path) or FORMATS["libsvm" if any(map(_LIBSVM_ROW.match, lines)) else "csv"]
