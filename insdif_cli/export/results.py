"""The paragraphs that state the results, and claim only what the tests support."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.document.latex import prose
from insdif_cli.errors import counted
from insdif_cli.export.methods import lowered, titles_of
from insdif_cli.export.numbers import TALLIES, Numbers
from insdif_cli.export.parameters import joined
from insdif_cli.export.section import Section
from insdif_cli.metrics.definition import metric_named

Labels = dict[str, list[str]]  # the labels of a section's floats, by their kind
_FEW = 3  # losses, which are then named one by one
_OTHER_FLOATS = {
    "tuned": "the tuned values",
    "sweep": "the sensitivity to the parameters",
    "convergence": "the convergence",
    "times": "the times",
    "selector-times": "the selectors' times",
}


@dataclass(frozen=True)
class Results:
    section: Section
    labels: Labels
    numbers: Numbers
    scope: str  # with which its macros' keys begin

    def paragraphs(self) -> Iterator[tuple[str, list[str]]]:
        """Yield each heading with its sentences."""
        whole = self.section.whole
        self.numbers.define_cells(whole, self.scope)
        others = [
            f"{what} in {self._refer(k)}" for k, what in _OTHER_FLOATS.items() if self._has(k)
        ]
        closing = [f"We give {joined(others)}."] if others else []
        if whole.comparison.study:
            yield whole.comparison.study_title, [*self._of_study(whole), *closing]
            return
        yield "Results", [*self._of_comparison(self.section.main), *closing]
        if ablation := self.section.ablation:
            yield "Ablation", list(self._of_ablation(ablation))

    def _of_comparison(self, analysis: Analysis) -> Iterator[str]:
        yield f"The data sets are in {self._refer('datasets')}."
        yield f"The results are in {self._refer('metric')}."
        yield from self._tally(analysis, self.scope, "win-tie-loss", "the baselines")
        yield from self._ranks(analysis, self.scope)

    def _of_ablation(self, analysis: Analysis) -> Iterator[str]:
        if self._has("ablation"):
            yield f"The variants of {_ours(analysis)} are in {self._refer('ablation')}."
        scope = "-".join(filter(None, (self.scope, "ablation")))
        yield from self._tally(analysis, scope, "ablation-win-tie-loss", "them")

    def _of_study(self, analysis: Analysis) -> Iterator[str]:
        if self._has("datasets"):
            yield f"The data sets are in {self._refer('datasets')}."
        if analysis.over_levels is analysis:
            yield f"The results at each level are in {self._refer('curves', 'metric')}."
        else:
            yield f"The results at each level are in {self._refer('curves')}."
            yield f"Their means over the levels, which we test, are in {self._refer('metric')}."
            self.numbers.define_cells(analysis.over_levels, self.scope)
        tested = self.section.main.over_levels
        yield from self._tally(
            tested,
            self.scope,
            "win-tie-loss",
            "the other methods" if tested.is_of_old_package else "the baselines",
        )
        yield from self._ranks(tested, self.scope)

    def _tally(self, analysis: Analysis, scope: str, table: str, rivals: str) -> Iterator[str]:
        self.numbers.define_standings(analysis, scope)
        cells = analysis.cells
        cells = cells[(cells.dataset != ALL) & (cells.learner != analysis.reference)]
        tested = cells[cells.outcome.isin(TALLIES)]
        if len(tested):
            yield from self._counts(analysis, tested, scope, table, rivals)
            yield from _losses(analysis, tested[tested.outcome == "better"])
        elif self._has(table):
            yield f"The counts in {self._refer(table)} compare the figures, and are no tests."
        if untested := sorted(set(cells.dataset) - set(tested.dataset)):
            names = dict.fromkeys(analysis.comparison.datasets[n].plain_name for n in untested)
            yield f"The splits of {joined(map(prose, names))} allow no test."

    def _counts(
        self, analysis: Analysis, tested: pd.DataFrame, scope: str, table: str, rivals: str
    ) -> Iterator[str]:
        def counts(outcomes: pd.Series, rival: str = "") -> str:
            wins, ties, losses = (
                self.numbers.define(scope, word, rival, value=(outcomes == outcome).sum())
                for outcome, word in TALLIES.items()
            )
            return (
                f"{_ours(analysis)} is significantly better in {wins} and worse in {losses}, and "
                f"{ties} show no difference"
            )

        apart = [name for name in analysis.counted_apart if name in {*tested.learner}]
        outcomes = tested[~tested.learner.isin(apart)].outcome
        found = counts(outcomes)
        total = self.numbers.define(scope, "tests", value=len(outcomes))
        see = f" ({self._refer(table)})" if self._has(table) else ""
        titles = titles_of(analysis.comparison)
        if len(outcomes):
            tests = "test" if len(outcomes) == 1 else "tests"
            others = f" other than {joined(titles[name] for name in apart)}" if apart else ""
            yield f"In {total} paired {tests} against {rivals}{others}, {found}{see}."
        for name in apart:
            found = counts(tested[tested.learner == name].outcome, analysis.untitled(name))
            yield f"In the tests against {titles[name]}, {found}{'' if len(outcomes) else see}."

    def _ranks(self, analysis: Analysis, scope: str) -> Iterator[str]:
        ours = analysis.reference
        ranked = {name: each for name, each in analysis.rankings.items() if ours in each.ranks}
        if not ranked:
            yield from _best(analysis)
            return
        places = []
        for metric, result in ranked.items():
            key = scope, "rank", metric, analysis.untitled(ours)
            rank = self.numbers.define(*key, value=f"{result.ranks[ours]:.2f}")
            places.append(f"{rank} in {_metric(metric)}")
        yield f"The average rank of {_ours(analysis)} is {joined(places)} ({self._refer('ranks')})."
        yield from _best(analysis)
        if level := [_metric(name) for name, each in ranked.items() if not each.rejects]:
            where = "any metric" if len(level) == len(ranked) > 1 else joined(level, "or")
            yield f"Friedman's test finds no difference among the methods in {where}."
        if rejecting := [name for name, each in ranked.items() if each.rejects]:
            yield from self._after_friedman(analysis, rejecting, are_all=not level)

    def _after_friedman(
        self, analysis: Analysis, metrics: list[str], are_all: bool
    ) -> Iterator[str]:
        ahead = Counter[str]()
        behind = Counter[str]()
        for metric in metrics:
            ranks = analysis.rankings[metric].ranks
            for rival, rank in ranks.items():
                gap = rank - ranks[analysis.reference]
                if abs(gap) > analysis.critical_difference(metric):
                    (ahead if gap > 0 else behind)[rival] += 1
        where = "every metric" if are_all and metrics[1:] else joined(map(_metric, metrics))
        see = f" ({self._refer('diagram')})" if self._has("diagram") else ""
        yield f"Friedman's test finds that the methods differ in {where}{see}."

        def listed(rivals: Counter[str]) -> str:
            titles = titles_of(analysis.comparison)
            if len(metrics) == 1:
                return joined(titles[name] for name in rivals)
            return joined(f"{titles[n]} in {counted(k, 'metric')}" for n, k in rivals.most_common())

        sides = {"ahead of": ahead, "behind": behind}
        found = [f"{side} {listed(rivals)}" for side, rivals in sides.items() if rivals]
        outcome = f"ranks {', and '.join(found)}" if found else "differs from no other method"
        yield f"By the critical difference, {_ours(analysis)} {outcome}."

    def _has(self, kind: str) -> bool:
        return kind in self.labels

    def _refer(self, *kinds: str) -> str:
        labels = [label for kind in kinds for label in self.labels.get(kind, ())]
        phrases = []
        for start, word in (("fig:", "Figure"), ("tab:", "Table")):
            refs = [rf"\ref{{{label}}}" for label in labels if label.startswith(start)]
            if refs:
                phrases.append(f"{word}{'s' if refs[1:] else ''}~{joined(refs)}")
        return joined(phrases) or "cells.csv"


def _best(analysis: Analysis) -> Iterator[str]:
    """Name the best method in each metric: by average rank, or on one data set by its mean."""
    if analysis.is_of_old_package:
        return
    titles = titles_of(analysis.comparison)
    cells = analysis.cells
    metrics: dict[str, list[str]] = {}
    for metric in analysis.comparison.metrics:
        best = list(cells[cells.best & (cells.metric == metric)].learner)
        if analysis.whole == ALL:
            ranks = analysis.rankings[metric].ranks if metric in analysis.rankings else {}
            best = [name for name, rank in ranks.items() if rank == min(ranks.values())]
        if best:
            metrics.setdefault(joined(titles[name] for name in best), []).append(_metric(metric))
    if cases := [f"{who} in {joined(names)}" for who, names in metrics.items()]:
        what = "average rank" if analysis.whole == ALL else "mean"
        earlier = "".join(f"of {case}; " for case in cases[:-1])
        yield f"The best {what} is that {earlier}{'and ' if earlier else ''}of {cases[-1]}."


def _losses(analysis: Analysis, losses: pd.DataFrame) -> Iterator[str]:
    titles = titles_of(analysis.comparison)
    sets = analysis.comparison.datasets

    def place(name: str) -> str:
        data = sets[name]
        return prose(f"{data.plain_name} at the level {data.level:g}" if data.study else name)

    if 0 < len(losses) <= _FEW:
        cases = (
            f"to {titles[rival]} on {place(dataset)}, in {joined(map(_metric, metrics))}"
            for (rival, dataset), metrics in losses.groupby(["learner", "dataset"]).metric
        )
        yield f"It loses {'; and '.join(cases)}."
    elif len(losses):
        rivals = (f"{titles[name]} ({n})" for name, n in Counter(losses.learner).most_common())
        plain = (sets[name].plain_name if sets[name].study else name for name in losses.dataset)
        places = (f"{prose(name)} ({n})" for name, n in Counter(plain).most_common())
        yield f"Its losses are to {joined(rivals)}, and fall on {joined(places)}."


def _ours(analysis: Analysis) -> str:
    return titles_of(analysis.comparison)[analysis.reference]


def _metric(name: str) -> str:
    return prose(lowered(metric_named(name).title))
