"""The same commands on two cores against one."""

from collections.abc import Iterator

from benchmarks.data import texts_of
from benchmarks.measure import Row, at_least
from benchmarks.paper import whole_paper
from benchmarks.training import on_table, on_text


def rows() -> Iterator[Row]:
    texts = texts_of("goemotions")
    costs = {
        "The paper's three tables": (whole_paper(1), whole_paper(2)),
        "`train` on goemotions": (on_text(texts), on_text(texts, 2)),
        "`train` on 17,000 rows of a table": (on_table(17_000), on_table(17_000, 2)),
    }
    for work, (one, two) in costs.items():
        yield at_least(work, one.seconds, two.seconds, 1.6)
