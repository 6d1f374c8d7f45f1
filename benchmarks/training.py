"""`insdif train` with `auto`, against the scripts that a user would write."""

from collections.abc import Iterator
from functools import cache

import numpy as np

import insdif_cli
from benchmarks import scripts
from benchmarks.data import TEXT_FLAGS, like_goemotions, like_yeast, texts_of
from benchmarks.measure import (
    INSDIF,
    SCRIPT,
    Cost,
    Row,
    at_most,
    cost_of,
    growth,
    medians,
    scratch,
    seconds,
)
from insdif_cli.datasets.copies.texts import equal_and_copies


def text_rows() -> Iterator[Row]:
    _without_start_up(like_goemotions(5000))  # which loads all that either needs
    for name, target in (("goemotions", 1.5), ("cooking", 1)):
        ours, theirs = _without_start_up(texts_of(name))
        yield at_most(f"On {name}, against the recipe", ours, theirs, target)
    large, small = (on_text(like_goemotions(count)) for count in (170_000, 17_000))
    yield from growth("On 170,000 against 17,000 texts", large, small, 12)
    many, few = map(_search_for_copies, (100_000, 10_000))
    yield at_most("Finding copies in 100,000 against 10,000 templated texts", many, few, 12)


def _search_for_copies(count: int) -> float:
    numbers = np.random.default_rng(0).integers([10**6, 200, 3000], size=(count, 3))
    template = "your order {} has left our depot in town{} and is on its way to name{}"
    texts = [template.format(*row) for row in numbers]
    return medians(lambda: equal_and_copies(texts), repeats=3)[0]


def table_rows() -> Iterator[Row]:
    compile_loops()
    small = train(like_yeast(17_000))
    theirs = cost_of(*SCRIPT, "train_on_table", like_yeast(17_000), "lightgbm.model").seconds
    yield at_most("On 17,000 rows, against LightGBM", small.seconds, theirs, 1)
    yield from growth("On 170,000 against 17,000 rows", train(like_yeast(170_000)), small, 12)


def _without_start_up(name: str) -> tuple[float, float]:
    path = str(scratch() / name)
    columns = {"text_column": "text", "tags_column": "tags"}
    ours = seconds(lambda: insdif_cli.train(path, jobs=1, **columns).save(f"{path}.timed"))
    return ours, seconds(lambda: scripts.train_on_text(path, f"{path}.recipe"))


@cache
def on_text(path: str) -> Cost:
    return train(path, *TEXT_FLAGS)


@cache
def by_recipe(path: str) -> Cost:
    return cost_of(*SCRIPT, "train_on_text", path, f"{path}.recipe")


def compile_loops() -> None:
    train(like_yeast(100))


def train(path: str, *flags: str, cores: int = 1) -> Cost:
    flags = *flags, f"--jobs={cores}", f"--output={path}.model"
    return cost_of(*INSDIF, "train", path, *flags, cores=cores)
