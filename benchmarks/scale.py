"""Ten times the data, and more."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from scipy.io import savemat

from benchmarks import baselines
from benchmarks.data import like_text, like_yeast
from benchmarks.measure import (
    Row,
    allocated_megabytes,
    at_most,
    in_fresh_process,
    medians,
    seconds,
    under,
)
from insdif_cli import load_dataset
from insdif_cli.datasets.convert import save_dataset
from insdif_cli.datasets.dataset import Dataset, Schema, numbered
from insdif_cli.learners import ADTBoostMH, BoosTexter, InsDif

YEAST = 2417


def rows() -> Iterator[Row]:
    time, peak = in_fresh_process(_fit_ten_yeasts)
    floor = seconds(partial(baselines.insdif_floor, like_yeast(10 * YEAST).features, 2 * YEAST))
    yield at_most("INSDIF, 24,170 x 103, against its floor", time, floor, 2)
    yield under("INSDIF, 24,170 x 103", peak, 1)

    model = InsDif(n_medoids=1000, random_state=0)
    fits = [partial(model.fit, *like_yeast(count)) for count in (250_000, 25_000)]
    work = "INSDIF, 1,000 medoids, 250,000 against 25,000 examples"
    yield at_most(f"{work}: time", *medians(*fits, repeats=1), 12)
    yield at_most(f"{work}: memory", *map(allocated_megabytes, fits), 12, "MB")
    yield under(
        "INSDIF, 20,000 x 50,000 sparse (7.5 GiB if dense)", in_fresh_process(_fit_text)[1], 2
    )

    for name, booster in [("BoosTexter", BoosTexter()), ("ADTBoost.MH", ADTBoostMH())]:
        fits = [partial(booster.fit, *like_yeast(count)) for count in (10 * YEAST, YEAST)]
        yield at_most(f"{name}, ten times Yeast's rows", *medians(*fits, repeats=3), 15)


def reading_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("arff", "svm", "csv", "mat"):
            paths = [
                _saved(count, Path(folder, f"{count}.{suffix}")) for count in (10 * YEAST, YEAST)
            ]
            reads = [partial(load_dataset, path) for path in paths]
            work = f"Reading .{suffix}, ten times Yeast"
            yield at_most(f"{work}: time", *medians(*reads, repeats=5), 12)
            yield at_most(f"{work}: memory", *map(allocated_megabytes, reads), 12, "MB")


def _saved(count: int, path: Path) -> Path:
    features, labels = like_yeast(count)
    if path.suffix == ".mat":
        savemat(path, {"data": features, "target": labels}, do_compression=True)
    else:
        names, schema = numbered("label", labels.shape[1]), Schema(features.shape[1])
        save_dataset(Dataset(features, labels, names, schema), path)
    return path


def _fit_ten_yeasts() -> float:
    return seconds(partial(InsDif(random_state=0).fit, *like_yeast(10 * YEAST)))


def _fit_text() -> float:
    features, labels = like_text(20_000, 50_000)
    return seconds(lambda: InsDif(random_state=0).fit(features, labels).predict(features[:2000]))
