"""What an audit judges in each of its runs: a paper's tables, or else the user's own claims."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.variations import Reading, is_todays
from insdif_cli.model.settings import combinations
from insdif_cli.report.analysis import ALL, Analysis
from insdif_cli.report.comparison import Comparison
from insdif_cli.report.paper.verdicts import OPPOSITE, claim_verdict, judge
from insdif_cli.report.published import PublishedTable
from insdif_cli.report.significance import Testing

ACROSS = "all data sets"
FIGURE_COLUMNS = ["dataset", "method", "metric", "published", "tolerance", "value"]
OUTCOME_COLUMNS = ["dataset", "method", "against", "metric", "relation", "outcome"]


@dataclass(frozen=True)
class PaperTable:
    table: PublishedTable
    datasets: list[str]  # by their names here
    methods: dict[str, Method]  # that stand for the paper's, by its names

    def pairs(self) -> set[tuple[str, str]]:
        """Return each data set and method that it needs."""
        return {(data, method.name) for data in self.datasets for method in self.methods.values()}

    def readings(self) -> Iterator[tuple[str, Reading]]:
        """Yield each reading that differs from today's settings, with the paper's name for it."""
        for name, method in self.methods.items():
            grid = dict(self.table.paper.readings.get(name, {}))
            applies = self.table.name in grid.pop("datasets", [self.table.name])
            for values in combinations(grid) if grid and applies else ():
                reading = Reading(method.name, values, self.datasets)
                if not is_todays(reading, method):
                    yield name, reading

    def judged(self, comparison: Comparison) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return one run's figures, and its outcome for each claim."""
        narrowed = comparison.only(self.datasets, [each.name for each in self.methods.values()])
        verdicts = judge(narrowed, self.table, self.table.paper.testing)
        names = {"learner": "method", "published_mean": "published", "mean": "value"}
        figures = verdicts.cells.dropna(subset="mean").rename(columns=names)
        names = {"learner": "method", "rival": "against", "verdict": "outcome"}
        outcomes = verdicts.claims.rename(columns=names)
        return (
            figures.assign(dataset=self.table.name)[FIGURE_COLUMNS],
            outcomes.assign(dataset=self.table.name)[OUTCOME_COLUMNS],
        )


@dataclass(frozen=True)
class OwnClaims:
    """That one method beats each rival in each metric: on each data set, and across them."""

    ours: str
    rivals: list[str]
    testing: Testing

    def judged(self, comparison: Comparison) -> tuple[pd.DataFrame, pd.DataFrame]:
        narrowed = comparison.only(list(comparison.datasets), [self.ours, *self.rivals])
        cells = Analysis(narrowed, self.ours, self.testing).cells
        figures = cells[cells.dataset != ALL].rename(columns={"learner": "method", "mean": "value"})
        tested = cells[cells.outcome.isin(OPPOSITE)]
        outcomes = tested.assign(
            dataset=tested.dataset.replace(ALL, ACROSS),
            method=self.ours,
            against=tested.learner,
            relation="better",
            outcome=[claim_verdict("better", OPPOSITE[each]) for each in tested.outcome],
        )
        return figures.reindex(columns=FIGURE_COLUMNS), outcomes[OUTCOME_COLUMNS]
