"""The numbers in a paper-shaped table: means, the best, and tests against a reference."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from insdif_cli.metrics import METRICS
from insdif_cli.report.comparison import Comparison
from insdif_cli.report.significance import Friedman, Outcome, Testing, friedman, holm, paired_test


@dataclass(frozen=True)
class Cell:
    mean: float
    std: float | None  # None for a single value
    is_best: bool
    p_value: float | None = None
    outcome: Outcome | None = None  # of this learner, against the reference


@dataclass(frozen=True)
class Summary:
    dataset: str | None  # None for the table over several
    learners: list[str]
    reference: str
    testing: Testing
    n_pairs: int
    cells: dict[tuple[str, str], Cell]  # by metric and learner; absent where N/A

    def record_of_reference(self, rival: str) -> tuple[int, int, int]:
        """Its wins, ties and losses over the metrics."""
        counts = Counter(cell.outcome for (_, name), cell in self.cells.items() if name == rival)
        return counts["worse"], counts["level"], counts["better"]


class Ranking(NamedTuple):
    learners: list[str]
    result: Friedman


def summarise(
    comparison: Comparison, reference: str, testing: Testing, dataset: int | None = None
) -> Summary:
    """Over all of a comparison's data sets, or over the splits of the one at index `dataset`."""
    columns = comparison.columns
    if len(comparison.datasets) == 1:
        dataset = 0
    if dataset is None and testing.test == "corrected-t":
        testing = replace(testing, test="paired-t")  # data sets share no training data
    sizes = (columns[reference].values(size)[dataset or 0].mean() for size in ("n_test", "n_train"))
    test_to_train = next(sizes) / next(sizes)

    cells = {}
    for name, metric in METRICS.items():
        found = {learner: column.samples(name, dataset) for learner, column in columns.items()}
        samples = {learner: values for learner, values in found.items() if values is not None}
        # At the precision shown, so that equal figures get equal marks.
        merits = {
            learner: metric.sign * round(float(v.mean()), 3) for learner, v in samples.items()
        }
        for learner, values in samples.items():
            std = float(values.std(ddof=1)) if len(values) > 1 else None
            is_best = len(columns) > 1 and merits[learner] == max(merits.values())
            cells[name, learner] = Cell(float(values.mean()), std, is_best)
        if len(samples.get(reference, ())) < 2:
            continue
        tests = {
            learner: paired_test(
                testing.test, metric.sign * (values - samples[reference]), test_to_train
            )
            for learner, values in samples.items()
            if learner != reference
        }
        p_values = [test.p_value for test in tests.values()]
        for learner, p_value in zip(
            tests, holm(p_values) if testing.holm else p_values, strict=True
        ):
            lead: Outcome = "better" if tests[learner].direction > 0 else "worse"
            outcome = lead if p_value < testing.alpha else "level"
            cells[name, learner] = replace(cells[name, learner], p_value=p_value, outcome=outcome)

    if dataset is None:
        return Summary(None, list(columns), reference, testing, len(comparison.datasets), cells)
    n_splits = comparison.evaluation.n_splits
    return Summary(
        comparison.datasets[dataset].name, list(columns), reference, testing, n_splits, cells
    )


def rank_across_datasets(comparison: Comparison, alpha: float) -> dict[str, Ranking]:
    rankings = {}
    for name, metric in METRICS.items():
        found = {learner: column.samples(name) for learner, column in comparison.columns.items()}
        merits = {learner: metric.sign * v for learner, v in found.items() if v is not None}
        if len(merits) > 1 and len(comparison.datasets) > 1:
            table = np.column_stack(list(merits.values()))
            rankings[name] = Ranking(list(merits), friedman(table, alpha))
    return rankings
