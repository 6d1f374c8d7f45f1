"""The same commands on two cores against one."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from benchmarks.data import TEXT_FLAGS, like_yeast, texts_of
from benchmarks.measure import Cost, Row, at_least
from benchmarks.paper import whole_paper
from benchmarks.training import compile_loops, train

_ROUNDS = 3


def rows() -> Iterator[Row]:
    compile_loops()
    jobs: dict[str, Callable[..., Cost]] = {
        "The paper's three tables": whole_paper,
        "`train` on goemotions": partial(train, texts_of("goemotions"), *TEXT_FLAGS),
        "`train` on 17,000 rows of a table": partial(train, like_yeast(17_000)),
    }
    for work, job in jobs.items():
        # The two take turns, because the machine's speed drifts by as much as a core gains.
        one, two = zip(*((job(cores=1), job(cores=2)) for _ in range(_ROUNDS)), strict=True)
        slow, fast = (median(cost.seconds for cost in costs) for costs in (one, two))
        yield at_least(f"{work}: time", slow, fast, 1.6)
        busy = median(cost.busy_seconds for cost in two)
        measured = f"{busy:.3g} s of work in {fast:.3g} s"
        yield Row(f"{work}: cores in use", measured, f"{busy / fast:.2f} of 2")
