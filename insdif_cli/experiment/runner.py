"""Carrying out a plan: reuse what is stored, run what is missing, and keep every result."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple, Protocol

from insdif_cli.errors import counted, listing
from insdif_cli.experiment import record
from insdif_cli.experiment.folder import check_is_ours, holding
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.store import Facts, Failure, Outcome, TrialStore

if TYPE_CHECKING:
    from insdif_cli.experiment.trial import Examples, Trial

Finished = Generator[tuple["Trial", Outcome | Failure], None, None]
Executor = Callable[[list["Trial"], dict[str, "Examples"]], Finished]

_SAVE_EVERY = 2.0  # seconds between rewrites of metrics.csv


class Observer(Protocol):
    def note(self, text: str) -> None: ...
    def advance(self, name: str, done: int, total: int) -> None: ...


class Report(NamedTuple):
    run: record.Run
    computed: int
    failures: dict[record.Place, str]


def stored_results(plan: Plan, force: bool) -> tuple[dict[record.Place, Facts], list[str]]:
    """The trials that need not run again, and notes on the files found damaged."""
    store, results = TrialStore(plan.folder), {}
    for place, key in plan.keys.items():
        if not (force and place[2] in plan.selected) and (facts := store.facts(key)):
            results[place] = facts | {"trial": key}
    return results, [f"{path} is damaged, so its trial must run again." for path in store.damaged]


def carry_out(plan: Plan, execute: Executor, observer: Observer, force: bool = False) -> Report:
    manifest, splits = plan.description
    with holding(plan.folder, observer.note):
        check_is_ours(plan.folder, manifest, force)
        results, notes = stored_results(plan, force)
        for note in notes:
            observer.note(note)
        run = record.Run(plan.folder, _columns_to_keep(plan, results, observer), splits, results)
        record.write_description(plan.folder, run.manifest, splits)
        record.write_metrics(run)
        missing = run.missing()
        failures = _run_trials(plan, run, missing, execute, observer) if missing else {}
    return Report(run, len(missing) - len(failures), failures)


def _columns_to_keep(
    plan: Plan, results: dict[record.Place, Facts], observer: Observer
) -> record.Manifest:
    """The selected learners, and any other whose trials are all stored."""
    manifest, _ = plan.description
    left_out = {place[2] for place in plan.keys if place not in results} - set(plan.selected)
    if left_out and (plan.folder / record.MANIFEST).exists():
        observer.note(f"Not in the table, as they have trials to run: {listing(sorted(left_out))}.")
    kept = [learner for learner in manifest.learners if learner.name not in left_out]
    return manifest.model_copy(update={"learners": kept})


def _run_trials(
    plan: Plan, run: record.Run, places: list[record.Place], execute: Executor, observer: Observer
) -> dict[record.Place, str]:
    from insdif_cli.experiment.scheduling import longest_first

    by_key: dict[str, list[record.Place]] = {}  # equal columns share their trials
    for place in places:
        by_key.setdefault(plan.keys[place], []).append(place)
    work = longest_first(plan, [same[0] for same in by_key.values()])
    store, saved = TrialStore(plan.folder), time.monotonic()
    failures: dict[record.Place, str] = {}
    total = len(run.manifest.places())
    done = total - len(places)
    if done:
        observer.note(f"Reusing {counted(done, 'stored trial')}.")
    observer.advance(plan.config.name, done, total)
    try:
        with closing(execute(*work)) as finished:
            for trial, outcome in finished:
                same = by_key[trial.key]
                if isinstance(outcome, Failure):
                    failures |= dict.fromkeys(same, outcome.message)
                else:
                    store.save(trial.key, outcome)
                    run.results.update(dict.fromkeys(same, outcome.facts | {"trial": trial.key}))
                if time.monotonic() - saved > _SAVE_EVERY:
                    record.write_metrics(run)
                    saved = time.monotonic()
                done += len(same)
                observer.advance(plan.config.name, done, total)
    finally:
        record.write_metrics(run)
    return {place: failures[place] for place in places if place in failures}
