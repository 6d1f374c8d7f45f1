"""The numbers in a paper-shaped table: means, the best, and tests against a reference."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from insdif_cli.arrays import Floats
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
    n_test, n_train = (columns[reference].values(n)[dataset or 0] for n in ("n_test", "n_train"))
    test_to_train = n_test.mean() / n_train.mean()

    cells = {}
    for name, metric in METRICS.items():
        samples = _samples(comparison, name, dataset)
        tests = _tests(
            {k: metric.sign * v for k, v in samples.items()}, reference, testing, test_to_train
        )
        # At the precision shown, so that equal figures get equal marks.
        merits = {k: metric.sign * round(float(v.mean()), 3) for k, v in samples.items()}
        for learner, values in samples.items():
            std = float(values.std(ddof=1)) if len(values) > 1 else None
            is_best = len(columns) > 1 and merits[learner] == max(merits.values())
            cells[name, learner] = Cell(float(values.mean()), std, is_best, *tests.get(learner, ()))

    subject, n_pairs = None, len(comparison.datasets)
    if dataset is not None:
        subject, n_pairs = comparison.datasets[dataset].name, comparison.evaluation.n_splits
    return Summary(subject, list(columns), reference, testing, n_pairs, cells)


def rank_across_datasets(comparison: Comparison, alpha: float) -> dict[str, Ranking]:
    rankings = {}
    for name, metric in METRICS.items():
        samples = _samples(comparison, name, None)
        if len(samples) > 1 and len(comparison.datasets) > 1:
            merits = metric.sign * np.column_stack(list(samples.values()))
            rankings[name] = Ranking(list(samples), friedman(merits, alpha))
    return rankings


def _samples(comparison: Comparison, metric: str, dataset: int | None) -> dict[str, Floats]:
    found = {name: column.samples(metric, dataset) for name, column in comparison.columns.items()}
    return {name: values for name, values in found.items() if values is not None}


def _tests(
    merits: dict[str, Floats], reference: str, testing: Testing, test_to_train: float
) -> dict[str, tuple[float, Outcome]]:
    """Each other learner's p-value and outcome against the reference."""
    if len(merits.get(reference, ())) < 2:
        return {}
    tests = {
        learner: paired_test(testing.test, values - merits[reference], test_to_train)
        for learner, values in merits.items()
        if learner != reference
    }
    p_values, results = [test.p_value for test in tests.values()], {}
    for learner, p_value in zip(tests, holm(p_values) if testing.holm else p_values, strict=True):
        lead: Outcome = "better" if tests[learner].direction > 0 else "worse"
        results[learner] = p_value, lead if p_value < testing.alpha else "level"
    return results
