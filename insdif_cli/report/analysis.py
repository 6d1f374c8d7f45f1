"""All that is computed about a comparison, whichever format then shows it."""

from dataclasses import dataclass
from functools import cached_property

from insdif_cli.errors import InputError, suggest
from insdif_cli.report.comparison import Comparison
from insdif_cli.report.published import paper_tables
from insdif_cli.report.significance import Testing
from insdif_cli.report.summary import Ranking, Summary, rank_across_datasets, summarise
from insdif_cli.report.verdicts import Verdicts, judge


@dataclass(frozen=True)
class Analysis:
    comparison: Comparison
    reference: str
    testing: Testing

    @cached_property
    def overall(self) -> Summary:
        return summarise(self.comparison, self.reference, self.testing)

    @cached_property
    def per_dataset(self) -> list[Summary]:
        """Empty for a single data set, which `overall` is already about."""
        count = len(self.comparison.datasets)
        indices = range(count if count > 1 else 0)
        return [summarise(self.comparison, self.reference, self.testing, at) for at in indices]

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return rank_across_datasets(self.comparison, self.testing.alpha)

    @cached_property
    def verdicts(self) -> Verdicts | None:
        table = paper_tables().get(self.comparison.paper_table or "")
        return judge(self.comparison, table, self.testing) if table else None


def analyse(
    comparisons: list[Comparison], testing: Testing, against: str | None = None
) -> list[Analysis]:
    known = dict.fromkeys(name for each in comparisons for name in each.columns)
    if against is not None and against not in known:
        raise InputError(f"--against: there is no learner {against!r}. {suggest(against, known)}")
    analyses = []
    for comparison in comparisons:
        columns = comparison.columns
        insdifs = [name for name, column in columns.items() if column.record.use == "insdif"]
        reference = next(
            name for name in (against, "insdif", *insdifs, *columns) if name in columns
        )
        if against not in (None, reference):
            comparison.notes.append(f"It has no {against}, so the tests are against {reference}.")
        analyses.append(Analysis(comparison, str(reference), testing))
    return analyses
