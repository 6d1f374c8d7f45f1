"""The paper's three tables, against the last release."""

import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.data import like_yeast
from benchmarks.measure import INSDIF, Cost, Row, at_most, cost_of, cost_of_run, growth, scratch
from docs.pages import ROOT

_LAST_RELEASE = "87c8e43"
_TABLES = "yeast", "scene", "yahoo"


def rows() -> Iterator[Row]:
    last = scratch() / "last"  # `python -m` there finds that code before ours
    cost_of("git", "clone", "--no-checkout", ROOT, last)
    cost_of("git", "checkout", _LAST_RELEASE, folder=last)
    then, now = whole_paper(2, last).seconds, whole_paper(2).seconds
    yield at_most("All three tables on two cores, against release 0.3.1", now, then, 1.25)
    work = "The six methods on 12,000 against 1,200 rows"
    yield from growth(work, _one_holdout(12_000), _one_holdout(1_200), None)


def whole_paper(cores: int, folder: Path | None = None) -> Cost:
    _compile_loops(folder)
    for name in _TABLES:
        shutil.rmtree((folder or scratch()) / "results" / name, ignore_errors=True)
    return cost_of(*INSDIF, "run", *_TABLES, f"--jobs={cores}", cores=cores, folder=folder)


@cache
def _compile_loops(folder: Path | None) -> None:
    cost_of(*INSDIF, "run", "yeast", cores=2, folder=folder)


def _one_holdout(count: int) -> Cost:
    config = {"like": "yeast", "datasets": [like_yeast(count)], "evaluation": {"kind": "holdout"}}
    return cost_of_run(f"paper-{count}", config)
