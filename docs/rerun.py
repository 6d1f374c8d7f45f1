"""Bring the records in results/reference up to date: `python -m docs.rerun [NAME]...`

A column of a record is a method's trials. It is due if its settings, data or splits have changed,
or if a few of its cheapest trials now give other figures. Only such columns are run again.
"""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from docs.pages import ROOT
from insdif_cli.analysis.published import read_papers, tables_of
from insdif_cli.api.audits import evidence_of
from insdif_cli.api.runs import executing
from insdif_cli.audits.plan import AuditPlan
from insdif_cli.commands.output import Status
from insdif_cli.errors import InsdifError, listing
from insdif_cli.experiment.config.load import Config, load_config
from insdif_cli.experiment.editions import RECORD
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.runner import rows_of_trials
from insdif_cli.experiment.storage.manifest import MANIFEST, Manifest, TrialId, read_json
from insdif_cli.experiment.storage.record import ResultRows
from insdif_cli.experiment.storage.run import (
    PLACE,
    STUDIES_FOLDER,
    Run,
    read_run,
    write_description,
    write_results,
)
from insdif_cli.experiment.storage.trials import TrialStore
from insdif_cli.experiment.workers.pool import run_locally
from insdif_cli.metrics.definition import stored_metrics
from insdif_cli.model.settings import plain

# The seeds of each recorded audit, and its published file. A seed of the last two takes an hour.
AUDITS = {
    "yeast": (10, "insdif2007"),
    "scene": (10, "insdif2007"),
    "yahoo": (10, "insdif2007"),
    "mlknn2007": (10, "mlknn2007"),
    "read2009": (1, "read2009"),
    "camel2019": (1, "camel2019"),
}
CONFIGS = sorted(path.stem for path in (ROOT / "configs").glob("*.yaml"))
_CHEAP_SECONDS = 0.5
_TIMES = ("select_seconds", "fit_seconds", "predict_seconds")
_ROUNDING = 1e-6
_ROUNDING_ELSEWHERE = 3e-3  # Another processor moves last digits, and so flips the odd prediction.


class Record:
    """A record, beside the plan of its config. Trials are kept in a workshop, and reused there."""

    def __init__(self, config: str | Path | Config, folder: Path, workshop: Path) -> None:
        config = config if isinstance(config, Config) else load_config(config)
        self._folder = folder
        self._plan = Plan(config, workshop).prepare()
        self.studies = [
            Record(study, folder / STUDIES_FOLDER / name, workshop / STUDIES_FOLDER / name)
            for name, study in config.studies.items()
        ]
        self.title = config.title
        self.columns = list(self._plan.methods)
        self._stored: Run | None = None
        self._rows: ResultRows = {}
        if folder.exists():
            self._stored = read_run(folder)
            self._rows = self._stored.results.set_index(PLACE).to_dict("index")

    def due_columns(self) -> list[str]:
        probes = self._probes()
        fresh = self._fit([place for places in probes.values() for place in places])
        moved = {place[2] for place, row in fresh.items() if _differ(row, self._rows[place])}
        return [name for name in self.columns if name in moved or name not in probes]

    def probe_keys(self) -> set[str]:
        return {self._plan.keys[place] for places in self._probes().values() for place in places}

    def update(self, columns: Collection[str]) -> None:
        """Rerun these columns. The record is replaced only once they have all finished."""
        fresh = self._fit([place for place in self._plan.keys if place[2] in columns])
        manifest = self._manifest_with(columns)
        if fresh or not self._stored or _is_outdated(self._folder, manifest):
            self._folder.mkdir(parents=True, exist_ok=True)
            write_description(self._folder, manifest, self._plan.split_texts)
            write_results(self._folder, manifest, self._rows | fresh)

    def audit(self, n_seeds: int, published: str) -> None:
        """Rewrite its audit. The headline run is the record itself."""
        plan = Plan(self._plan.config, self._plan.folder / self._folder.name).prepare()
        audit = AuditPlan(plan, n_seeds, tables_of(read_papers([published])), against=None)
        with executing(jobs=None, scheduler=None, force=False) as execute:
            evidence = evidence_of(audit, read_run(self._folder), execute)
        evidence.write_record(self._folder)

    def _fit(self, places: list[TrialId]) -> ResultRows:
        executor = partial(run_locally, limit=None, folder=self._plan.home)
        return rows_of_trials(self._plan, places, executor)

    def _is_of_the_same_trials(self, name: str) -> bool:
        if self._stored is None:
            return False
        then = _column(self._stored.manifest, self._stored.splits, name)
        now = _column(self._plan.manifest, self._plan.split_texts, name)
        return then == now and all(
            each in self._rows for each in self._plan.keys if each[2] == name
        )

    def _probes(self) -> dict[str, list[TrialId]]:
        """Return the trials to refit, for each column that can be compared with the record's."""
        comparable = filter(self._is_of_the_same_trials, self.columns)
        return {name: self._probes_of(name) for name in comparable}

    def _probes_of(self, name: str) -> list[TrialId]:
        """Return its first split of each data set where that is cheap, or else of the cheapest."""
        seconds = {}
        for place in self._plan.keys:
            data = self._plan.datasets[place[0]]
            is_last_level = (
                not data.study or data.level == self._plan.config.experiment.levels[-1][1]
            )
            if place[1:] == (0, name) and is_last_level:
                seconds[place] = sum(self._rows[place].get(each, 0) for each in _TIMES)
        most = max(_CHEAP_SECONDS, min(seconds.values()))
        return [place for place, each in seconds.items() if each <= most]

    def _manifest_with(self, fresh_columns: Collection[str]) -> Manifest:
        """Each column that stays keeps the hash, and the record the releases, that computed it."""
        manifest = self._plan.manifest.model_copy(update={"origin": None})  # it is bundled
        if self._stored is None or set(fresh_columns) == set(self.columns):
            return manifest
        earlier = self._stored.manifest
        hashes = {method.name: method.hash for method in earlier.learners}
        learners = [
            each
            if each.name in fresh_columns
            else each.model_copy(update={"hash": hashes[each.name]})
            for each in manifest.learners
        ]
        versions = dict(earlier.versions)
        for name, version in manifest.versions.items() if fresh_columns else ():
            earlier_ones = versions.get(name, version).split(", ")
            versions[name] = ", ".join(dict.fromkeys([*earlier_ones, version]))
        kept = {"learners": learners, "versions": versions, "cpu": earlier.cpu, "inputs": ""}
        return manifest.model_copy(update=kept)


def _column(manifest: Manifest, splits: dict[str, list[str]], name: str) -> object:
    """Return all that decides a column's figures, but for the code."""
    for method in manifest.learners:
        if method.name == name:
            sets = [
                data for data in manifest.datasets if data.plain_name not in (method.skip or ())
            ]
            data = [(each.name, each.hash, splits.get(each.name)) for each in sets]
            settings = [method.settings, method.decision, method.skip_tuning]
            return plain([settings, manifest.config.seed, data])
    return None


def _differ(fresh: dict[str, Any], stored: dict[str, Any]) -> bool:
    if not stored.keys() >= set(stored_metrics()):
        return True
    slack = _ROUNDING if fresh["cpu"] == stored["cpu"] else _ROUNDING_ELSEWHERE
    ours, theirs = (
        np.array([row[name] for name in stored_metrics()], float) for row in (fresh, stored)
    )
    return not np.allclose(ours, theirs, rtol=slack, atol=slack, equal_nan=True)


def _is_outdated(folder: Path, manifest: Manifest) -> bool:
    """The file counts as it lies, without what reading it would add."""
    written = read_json(folder / MANIFEST)
    todays = plain(manifest.model_dump(include={"version", "config", "datasets", "learners"}))
    return any(written[key] != value for key, value in todays.items())


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(CONFIGS), metavar="[NAME]...")
@click.option("--all", "takes_all", is_flag=True, help="Rerun the current columns too.")
@click.option("--column", "columns", multiple=True, help="Rerun this one, even if it is current.")
@click.option("--dry-run", is_flag=True, help="Only say which columns are due.")
@click.option("--audit", "audits", is_flag=True, help="Rerun the audits, even if no column is due.")
def main(
    names: tuple[str, ...], takes_all: bool, columns: tuple[str, ...], dry_run: bool, audits: bool
) -> None:
    """Rerun the columns that are due: in all the records, or in those that are named."""
    workshop = ROOT / "results/.reference"
    probes = set()
    with Status() as status:
        for name in names or CONFIGS:
            try:
                record = Record(name, RECORD / name, workshop)
                for part in (*record.studies, record):
                    due = list(part.columns) if takes_all else part.due_columns()
                    due += [each for each in columns if each in part.columns and each not in due]
                    status.note(f"Due in the record {part.title}: {listing(due, 50) or 'nothing'}.")
                    if not dry_run:
                        part.update(due)
                        probes |= part.probe_keys()
                if not dry_run and name in AUDITS and (due or audits):
                    record.audit(*AUDITS[name])
            except InsdifError as error:
                raise click.ClickException(str(error)) from error
    if not (names or dry_run):  # The probes stay, so that the next check need not fit them again.
        store = TrialStore(workshop)
        for key in set(store.keys()) - probes:
            store.path(key).unlink()


if __name__ == "__main__":
    main()
