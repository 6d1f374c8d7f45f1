"""The audit of one config: the runs that it needs, and the evidence that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from insdif_cli.analysis.comparison import Comparison, join
from insdif_cli.analysis.evidence import HEADLINE, READING, SEED, Evidence
from insdif_cli.analysis.published import PublishedTable
from insdif_cli.analysis.roles import Roles
from insdif_cli.analysis.significance import Testing
from insdif_cli.analysis.verdicts import datasets_for, obstacle_to, stand_ins
from insdif_cli.audits.subjects import OwnClaims, PaperTable
from insdif_cli.errors import InputError, listing, suggest
from insdif_cli.experiment import variations
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.storage.folder import check_is_ours
from insdif_cli.experiment.storage.run import Run
from insdif_cli.metrics.own import short_name
from insdif_cli.report.insdif2007 import tables as insdif2007


class AuditPlan:
    """`plan` is prepared. The other runs lie in the folder `audit` of its own."""

    def __init__(
        self,
        plan: Plan,
        n_seeds: int,
        published: Sequence[PublishedTable],
        against: str | None,
        with_readings: bool = True,
    ) -> None:
        self._plan = plan
        self._n_seeds = n_seeds
        self._datasets = plan.datasets
        self._methods = {method.name: method for method in plan.manifest.learners}
        self.runs: list[Run] = []
        self.notes: list[str] = []
        self.tables = list(self._paper_tables(published))
        self._subjects: Sequence[PaperTable | OwnClaims] = self.tables
        self._pairs = {(dataset, method) for dataset, _, method in plan.manifest.places()}
        if self.tables:
            self._pairs &= {pair for table in self.tables for pair in table.pairs()}
        else:
            self._subjects = [self._own_claims(against)]
        self._check_imported()
        self.under_readings = self._prepared_readings() if with_readings else None
        if not with_readings and any(any(table.readings()) for table in self.tables):
            self.notes.append("The readings of the omitted settings were skipped.")

    def under_seeds(self) -> Iterator[Plan | None]:
        """Yield the plan of each later seed, or None where that seed changes nothing."""
        for offset in range(1, self._n_seeds):
            if config := variations.under_seed(self._plan, offset, self._pairs):
                folder = self._plan.folder / "audit" / f"seed-{config.experiment.seed}"
                yield Plan(config, folder).prepare()
            else:
                yield None

    def evidence(self, headline: Run, seeds: list[Run | None], readings: Run | None) -> Evidence:
        """The runs are those of the config itself, of `under_seeds` and of `under_readings`."""
        first = self._comparison_of(headline).only(list(self._datasets), list(self._methods))
        seed = self._plan.config.experiment.seed
        parts = self._judged(first, f"seed {seed}", HEADLINE)
        for offset, run in enumerate(seeds, 1):
            comparison = _overlaid(first, self._comparison_of(run)) if run else first
            parts += self._judged(comparison, f"seed {seed + offset}", SEED)
        if readings:
            parts += self._judged_readings(first, self._comparison_of(readings))
        return Evidence.joined(parts)

    def _paper_tables(self, published: Sequence[PublishedTable]) -> Iterator[PaperTable]:
        subjects = {table: datasets_for(table, self._datasets) for table in published}
        if named := insdif2007.paper_tables().get(self._plan.config.experiment.paper_table or ""):
            subjects = {table: sets for table, sets in subjects.items() if not table.is_same(named)}
            subjects[named] = list(self._datasets)
        is_any_judged = False
        for table, datasets in subjects.items():
            if not datasets:
                continue
            columns = stand_ins(self._methods, table)
            obstacle = obstacle_to([self._datasets[name] for name in datasets], table)
            if obstacle or not columns:
                why = obstacle or f"none of the paper's methods is here ({listing(table.methods)})"
                self.notes.append(f"No verdict on {table.title}: {why}.")
                continue
            is_any_judged = True
            methods = {theirs: self._methods[ours] for theirs, ours in columns.items()}
            yield PaperTable(table, datasets, methods)
        if subjects and not is_any_judged:
            why = " ".join(self.notes) or "The published file has no figures for its data."
            raise InputError(f"There is nothing to audit in {self._plan.config.name}. {why}")

    def _own_claims(self, against: str | None) -> OwnClaims:
        if against is not None and against not in self._methods:
            hint = suggest(against, self._methods)
            raise InputError(f"--against: there is no learner {against!r}. {hint}")
        report = self._plan.config.experiment.report
        roles = Roles.of(self._methods, against or report.against)
        ours = roles.ours
        if not roles.baselines:
            raise InputError(
                f"{self._plan.config.name} has no rival for {ours} to beat. Add one, or give "
                "a paper's figures with --published."
            )
        self.notes.append(f"The claims are that {ours} beats each rival.")
        untested = [
            name
            for name, data in self._datasets.items()
            if data.n_splits == 1 or data.evaluation.repeats_seeds
        ]
        if untested:
            self.notes.append(f"One split allows no test within {listing(untested, 3)}.")
        return OwnClaims(roles, Testing.of(vars(report)))

    def _check_imported(self) -> None:
        for dataset, name in sorted(self._pairs):
            is_fixed = variations.is_fixed(self._datasets[dataset])
            if self._methods[name].is_imported and self._n_seeds > 1 and not is_fixed:
                raise InputError(
                    f"{name}'s outputs were made elsewhere, so they cannot follow another seed's "
                    f"splits of {dataset}. Audit a config without it."
                )

    def _prepared_readings(self) -> Plan | None:
        """A wrong reading is refused now, and not after all the seeds have run."""
        readings = [reading for table in self.tables for _, reading in table.readings()]
        if not (config := variations.under_readings(self._plan, readings)):
            return None
        config = replace(config, document=replace(config.document, source="A reading", lines={}))
        plan = Plan(config, self._plan.folder / "audit" / "readings").prepare()
        check_is_ours(plan.folder, plan.manifest, force=False)
        return plan

    def _comparison_of(self, run: Run) -> Comparison:
        self.runs.append(run)
        judged = [metric for each in self.tables for metric in each.table.metrics]
        asked = judged or list(map(short_name, self._plan.config.experiment.metrics or ()))
        return join([run], asked)[0]

    def _judged(self, comparison: Comparison, name: str, kind: str) -> list[Evidence]:
        frames = (subject.judged(comparison) for subject in self._subjects)
        return [_labelled(*pair, name, kind) for pair in frames]

    def _judged_readings(self, first: Comparison, readings: Comparison) -> Iterator[Evidence]:
        """A reading is a run only of its own method's cells, and of the claims that name it."""
        for table in self.tables:
            for name, reading in table.readings():
                own = readings.only(table.datasets, [reading.name])
                own = own.renamed({reading.name: reading.method})
                figures, outcomes = table.judged(_overlaid(first, own))
                is_named = (outcomes.method == name) | (outcomes.against == name)
                figures = figures[figures.method == name]
                yield _labelled(figures, outcomes[is_named], reading.name, READING)


def _overlaid(first: Comparison, again: Comparison) -> Comparison:
    """Return the first, with the other's trials for the data sets and methods that it has."""
    pair = ["dataset", "learner"]
    is_replaced = first.results.set_index(pair).index.isin(again.results.set_index(pair).index)
    results = pd.concat([first.results[~is_replaced], again.results], ignore_index=True)
    kept = {each: name for each, name in first.names.items() if name not in again.datasets}
    renewed = {each: name for each, name in again.names.items() if name in again.datasets}
    return replace(first, results=results, names=kept | renewed)


def _labelled(figures: pd.DataFrame, outcomes: pd.DataFrame, run: str, kind: str) -> Evidence:
    return Evidence(figures.assign(run=run, kind=kind), outcomes.assign(run=run, kind=kind))
