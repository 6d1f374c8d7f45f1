"""The paper's three tables, against a bare loop over the same fits."""

import json
import shutil
from collections.abc import Iterator
from functools import cache

from benchmarks.data import like_yeast
from benchmarks.measure import (
    INSDIF,
    SCRIPT,
    Cost,
    Row,
    at_most,
    cost_of,
    cost_of_run,
    growth,
    scratch,
)

_TABLES = "yeast", "scene", "yahoo"


def rows() -> Iterator[Row]:
    ours, floor = whole_paper(1).seconds, cost_of(*SCRIPT, "fit_the_paper").seconds
    yield at_most("All three tables, against a bare loop", ours, floor, 1.25)
    one = cost_of(*INSDIF, "run", "yeast", "--out=one", cores=2).seconds
    six = {"like": "yeast"}  # with no `paper_table`, and so no readings
    (scratch() / "six.yaml").write_text(json.dumps(six))
    ten = cost_of(*INSDIF, "audit", "six.yaml", cores=2).seconds
    yield at_most("Ten seeds of Yeast against one, on two cores", ten, one, 10)
    work = "The six methods on 12,000 against 1,200 rows"
    yield from growth(work, _one_holdout(12_000), _one_holdout(1_200), None)


def whole_paper(cores: int) -> Cost:
    _compile_loops()
    for name in _TABLES:
        shutil.rmtree(scratch() / "results" / name, ignore_errors=True)
    return cost_of(*INSDIF, "run", *_TABLES, f"--jobs={cores}", cores=cores)


@cache
def _compile_loops() -> None:
    cost_of(*INSDIF, "run", "yeast", cores=2)


def _one_holdout(count: int) -> Cost:
    config = {"like": "yeast", "datasets": [like_yeast(count)], "evaluation": {"kind": "holdout"}}
    return cost_of_run(f"paper-{count}", config)
