"""The readers, on ten times the rows and against pandas."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from scipy.io import savemat

from benchmarks.data import YEAST, like_yeast
from benchmarks.measure import Row, allocated_megabytes, at_most, medians, profile
from insdif_cli import load_dataset
from insdif_cli.datasets.convert import save_dataset
from insdif_cli.datasets.dataset import Dataset, Schema, numbered
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.formats.matlab.variables import MatFile
from insdif_cli.datasets.formats.tabular.frames import read_frame
from insdif_cli.datasets.source import File

_CSV_STEPS = {
    "pandas's parser": Sheet.frame,
    "telling the encoding from every byte, and decoding": File.text.func,
    "finding the header, and checking each row's width": Sheet.__init__,
    "checking the columns, and copying them into rows": read_frame,
}
_MAT_STEPS = {"unpacking, in zlib": MatFile.__init__, "SciPy's reader": MatFile.matrix}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("arff", "svm", "csv", "mat"):
            paths = [
                _saved(count, Path(folder, f"{count}.{suffix}")) for count in (10 * YEAST, YEAST)
            ]
            reads = [partial(load_dataset, path) for path in paths]
            work = f"Reading .{suffix}, ten times Yeast"
            yield at_most(f"{work}: time", *medians(*reads, repeats=5), 12)
            if suffix == "mat":
                yield from profile(reads[0], _MAT_STEPS, repeats=7)
            yield at_most(f"{work}: memory", *map(allocated_megabytes, reads), 12, "MB")
            if suffix == "csv":
                with pd.option_context("mode.max_threads", 1):
                    times = medians(reads[0], partial(pd.read_csv, paths[0]))
                yield at_most("Reading a dense CSV, against `pandas.read_csv`", *times, 1.5)
                yield from profile(reads[0], _CSV_STEPS, repeats=7)


def _saved(count: int, path: Path) -> Path:
    features, labels = like_yeast(count)
    if path.suffix == ".mat":
        savemat(path, {"data": features, "target": labels}, do_compression=True)
    else:
        names, schema = numbered("label", labels.shape[1]), Schema(features.shape[1])
        save_dataset(Dataset(features, labels, names, schema), path)
    return path
