"""The numbers that every table and chart is drawn from: samples, cells and ranks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.analysis.comparison import Comparison
from insdif_cli.analysis.friedman import Friedman, friedman
from insdif_cli.analysis.published import COLUMNS
from insdif_cli.analysis.roles import Roles
from insdif_cli.analysis.significance import Testing, holm, paired_test
from insdif_cli.metrics.definition import DEFAULT, metric_named

ALL = ""  # stands for a data set in the rows that are over several
CELL = ["dataset", "metric", "learner"]


@dataclass(frozen=True)
class Analysis:
    comparison: Comparison
    roles: Roles
    testing: Testing
    digits: int = 3
    is_for_print: bool = False  # whether its tables have a journal's marks
    is_of_old_package: bool = False  # whether it is worded as for a package up to format 2
    published: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=COLUMNS))

    @property
    def reference(self) -> str:
        return self.roles.ours

    @property
    def is_control(self) -> bool:
        """Whether ranks are compared with the reference's alone, and not each with each."""
        return self.roles.is_chosen

    @cached_property
    def against_baselines(self) -> "Analysis":
        """Ours with its baselines, or if it has none its variants. Sweeps would distort ranks."""
        methods = self.comparison.methods
        baselines = [name for name in self.roles.baselines if name in methods]
        rivals = baselines or [name for name in self.roles.variants if name in methods]
        kept = [name for name in methods if name == self.reference or name in rivals]
        is_as_it_is = len(kept) == len(methods) or self.reference not in methods
        return self if is_as_it_is or methods[self.reference].swept else self.only(kept)

    @property
    def counted_apart(self) -> list[str]:
        """The rivals whose wins and losses stay out of the totals, since they are easy to beat."""
        methods = {} if self.is_of_old_package else self.comparison.methods
        return [
            name for name, each in methods.items() if each.is_by_chance and name != self.reference
        ]

    @property
    def whole(self) -> str:
        """The `dataset` of the cells that are over the whole comparison."""
        return ALL if len(self.comparison.datasets) > 1 else next(iter(self.comparison.datasets))

    @property
    def is_across_datasets(self) -> bool:
        """A study's levels are not independent data sets, so they are never pooled."""
        return self.whole == ALL and not self.comparison.study

    @cached_property
    def over_levels(self) -> "Analysis":
        """Selectors are ranked and tested by their means over the levels. Any other stays."""
        if not self.comparison.pools_levels:
            return self
        return replace(self, comparison=self.comparison.over_levels(), published=self.published[:0])

    def untitled(self, method: str) -> str:
        """Return the name that a config, a flag or a published file has for it."""
        return self.comparison.untitled.get(method, method)

    @cached_property
    def lead_metric(self) -> str | None:
        """The one that a chart shows if it has room for one: the first that the user named."""
        metrics = self.comparison.metrics
        if metrics == list(DEFAULT):
            metrics = metrics[::-1]  # average precision is the paper's last
        return next((name for name in metrics if (self.samples.metric == name).any()), None)

    @cached_property
    def samples(self) -> pd.DataFrame:
        """What is averaged and paired: a `value` for each `split` of a cell.

        A cell is left out unless every split has a value, since a mean over some would mislead.
        Under ALL, the splits are the data sets on which every learner of that metric has a mean.
        """
        comparison = self.comparison
        long = comparison.results.melt(
            ["dataset", "split", "learner"], comparison.metrics, "metric"
        )
        long = long[~long.value.isna().groupby([long[key] for key in CELL]).transform("any")]
        if self.is_across_datasets:
            means = long.groupby(CELL, as_index=False).value.mean()
            present = means.groupby(["dataset", "metric"]).learner.transform("size")
            means = means[present == means.groupby("metric").learner.transform("nunique")]
            long = pd.concat([means.assign(split=means.dataset, dataset=ALL), long])
        orders = [ALL, *comparison.datasets], comparison.metrics, list(comparison.methods)
        kinds = {key: pd.CategoricalDtype(order) for key, order in zip(CELL, orders, strict=True)}
        return long.astype(kinds).sort_values(CELL, kind="stable", ignore_index=True)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row per data set, metric and learner: its mean, and its test against the reference."""
        groups = self.samples.groupby(CELL, observed=True).value
        cells = groups.agg(mean="mean", std="std", n="size").reset_index()
        # As NumPy sums, so that a mean such as 0.2525 rounds as it does in a user's own check.
        parts = np.split(self.samples.value.to_numpy(), cells.n.cumsum())[:-1]
        cells = cells.astype(dict.fromkeys(CELL, str)).assign(mean=list(map(np.mean, parts)))
        signs = cells.metric.map(lambda name: metric_named(name).sign).astype(int)
        # At the precision shown, so that equal figures get equal marks.
        merits = signs * cells["mean"].map(lambda mean: round(float(mean), self.digits))
        best = merits.groupby([cells.dataset, cells.metric]).transform("max")
        tests = pd.DataFrame(self._tests(), columns=[*CELL, "p_value", "outcome"])
        suffix = "+holm" if self.testing.holm else ""
        return cells.assign(
            merit=merits,
            best=(merits == best) & (len(self.comparison.methods) > 1),
            against=self.reference,
            test=[self.test_of(dataset) + suffix for dataset in cells.dataset],
        ).merge(tests.astype(dict.fromkeys(CELL, str)), how="left", on=CELL)

    @cached_property
    def quoted(self) -> pd.DataFrame:
        """The published figures for these data sets and metrics."""
        rows = self.published.assign(dataset=self.published.dataset.map(self.quotable))
        return rows[rows.dataset.notna() & rows.metric.isin(self.comparison.metrics)]

    @property
    def quotable(self) -> dict[str, str]:
        """The data set that each name in a published file stands for."""
        sets = self.comparison.datasets
        by_source = {
            data.source: name for name, data in sets.items() if data.source and not data.study
        }
        return by_source | {name: name for name in sets}

    @cached_property
    def shown(self) -> pd.DataFrame:
        """The cells, and the quoted figures after them."""
        if self.quoted.empty:
            return self.cells.assign(note=None)
        return pd.concat([self.cells, self.quoted.assign(best=False)], ignore_index=True)

    def critical_difference(self, metric: str) -> float:
        result = self.rankings[metric]
        return result.control_difference if self.has_control(metric) else result.critical_difference

    def has_control(self, metric: str) -> bool:
        return self.is_control and self.reference in self.rankings[metric].ranks

    @cached_property
    def rankings(self) -> dict[str, Friedman]:
        """By metric, where it has several learners and data sets."""
        found = {}
        for metric in self.comparison.metrics if self.is_across_datasets else ():
            values = self.values(ALL, metric).drop(columns=self.unranked, errors="ignore")
            if min(values.shape) > 1:
                found[metric] = friedman(metric_named(metric).sign * values, self.testing.alpha)
        return found

    @property
    def unranked(self) -> list[str]:
        ranked = self.against_baselines.comparison.methods
        return [name for name in self.comparison.methods if name not in ranked]

    def only(self, methods: list[str], datasets: list[str] | None = None) -> "Analysis":
        comparison = self.comparison.only(datasets or list(self.comparison.datasets), methods)
        return replace(self, comparison=comparison)

    def values(self, dataset: str, metric: str) -> pd.DataFrame:
        """Return a frame of splits x methods, for the methods that have this cell."""
        rows = self.samples[(self.samples.dataset == dataset) & (self.samples.metric == metric)]
        return rows.pivot(index="split", columns="learner", values="value").rename(columns=str)

    def marks_if_corrected(self) -> tuple[int, int]:
        """Count the marks within data sets, and those that the corrected t-test would keep."""
        corrected = replace(self, testing=replace(self.testing, test="corrected-t")).cells
        is_marked = self.cells.outcome.isin(["better", "worse"]) & (self.cells.dataset != ALL)
        is_kept = is_marked & (corrected.outcome == self.cells.outcome)
        return int(is_marked.sum()), int(is_kept.sum())

    def test_of(self, dataset: str) -> str:
        return self.testing.across if dataset == ALL else self.testing.within

    def _tests(self) -> list[tuple[Any, ...]]:
        sizes = self.comparison.results.groupby("dataset")[["n_test", "n_train"]].mean()
        test_to_train = (sizes.n_test / sizes.n_train).to_dict()
        found = []
        wide = self.samples.pivot(index=[*CELL[:2], "split"], columns="learner", values="value")
        learners = list(wide.columns)
        array = wide.to_numpy()
        if self.reference not in learners:
            return []
        # Seeds on one split say nothing of other data: two deterministic methods always differ.
        sets = self.comparison.datasets
        untested = {name for name, data in sets.items() if data.evaluation.repeats_seeds}
        for (dataset, metric), rows in wide.groupby(CELL[:2], observed=True).indices.items():
            if dataset in untested:
                continue
            if dataset != ALL:  # a split that was drawn twice is no more evidence
                rows = rows[self.comparison.distinct_splits(dataset)]
            gains = metric_named(metric).sign * (
                array[rows].T - array[rows, learners.index(self.reference)]
            )
            tests = {
                learner: paired_test(
                    self.test_of(dataset), differences, test_to_train.get(dataset, 0)
                )
                for learner, differences in zip(learners, gains, strict=True)
                if learner != self.reference
                and len(differences) > 1
                and not np.isnan(differences).any()
            }
            p_values = [test.p_value for test in tests.values()]
            adjusted = holm(p_values) if self.testing.holm else p_values
            for (learner, test), p_value in zip(tests.items(), adjusted, strict=True):
                outcome = test.outcome(p_value, self.testing.alpha)
                found.append((dataset, metric, learner, p_value, outcome))
        return found


def analyse(comparisons: list[Comparison], asked: Mapping[str, Any], **how: Any) -> list[Analysis]:
    """`asked` has the arguments of `compare`, from which the roles and the tests follow."""
    against = asked.get("against")
    analyses = []
    for comparison in comparisons:
        roles = Roles.of(
            comparison.methods,
            against,
            comparison.recorded_methods,
            guesses_variants=not asked.get("learners"),  # which chose the methods of one table
        )
        if against not in (None, roles.ours):
            comparison.notes.append(f"It has no {against}, so the tests are against {roles.ours}.")
        analyses.append(Analysis(comparison, roles, Testing.of(asked), **how))
    return analyses
