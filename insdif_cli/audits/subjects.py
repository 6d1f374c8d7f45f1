"""What an audit judges in each of its runs: a paper's tables, or else the user's own claims."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.analysis.comparison import Comparison
from insdif_cli.analysis.published import PublishedTable
from insdif_cli.analysis.roles import Roles
from insdif_cli.analysis.significance import Testing
from insdif_cli.analysis.verdicts import OPPOSITE, claim_verdict, verdicts_on
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.variations import Reading, is_todays
from insdif_cli.model.settings import combinations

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
            grids = self.table.paper.readings.get(name, ())
            for values in (each for grid in grids for each in self._combinations(grid)):
                reading = Reading(method.name, values, self.datasets)
                if not is_todays(reading, method):
                    yield name, reading

    def _combinations(self, grid: dict[str, list[Any]]) -> Iterable[dict[str, Any]]:
        settings = {name: values for name, values in grid.items() if name != "datasets"}
        applies = self.table.name in grid.get("datasets", [self.table.name])
        return combinations(settings) if settings and applies else ()

    def judged(self, comparison: Comparison) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return one run's figures, and its outcome for each claim."""
        narrowed = comparison.only(self.datasets, [each.name for each in self.methods.values()])
        verdicts = verdicts_on(narrowed, self.table, self.table.paper.testing)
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
    """The claims that one method beats each rival in each metric, on each set and across them."""

    roles: Roles
    testing: Testing

    def judged(self, comparison: Comparison) -> tuple[pd.DataFrame, pd.DataFrame]:
        analysis = Analysis(comparison, self.roles, self.testing)
        cells = analysis.only([self.roles.ours, *self.roles.baselines]).cells
        figures = cells[cells.dataset != ALL].rename(columns={"learner": "method", "mean": "value"})
        tested = cells[cells.outcome.isin(OPPOSITE)]
        outcomes = tested.assign(
            dataset=tested.dataset.replace(ALL, ACROSS),
            method=self.roles.ours,
            against=tested.learner,
            relation="better",
            outcome=[claim_verdict("better", OPPOSITE[each]) for each in tested.outcome],
        )
        return figures.reindex(columns=FIGURE_COLUMNS), outcomes[OUTCOME_COLUMNS]
