"""Executing a plan: reuse what is stored, run what is missing, and keep every result."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import joblib

from insdif_cli.errors import InputError, InsdifError, counted, listing
from insdif_cli.experiment.introduction import notes_on_the_record
from insdif_cli.experiment.jobs import Task, largest_first
from insdif_cli.experiment.methods import imported, loaded_files
from insdif_cli.experiment.outcome import Failure, Outcome
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.storage.folder import check_is_ours, holding
from insdif_cli.experiment.storage.manifest import (
    MANIFEST,
    Manifest,
    TrialId,
    read_manifest,
)
from insdif_cli.experiment.storage.record import ResultRows, recorded_rows
from insdif_cli.experiment.storage.run import Run, write_description, write_manifest, write_results
from insdif_cli.experiment.storage.trials import TrialStore, fit_of, row_of
from insdif_cli.metrics.own import short_name
from insdif_cli.model import embeddings
from insdif_cli.permissions import with_umask
from insdif_cli.progress import report_progress

if TYPE_CHECKING:
    from insdif_cli.experiment.workers.pool import Executor

_SAVE_EVERY = 5.0  # seconds between rewrites of metrics.csv
_log = logging.getLogger(__name__)


class Conclusion(NamedTuple):
    run: Run
    computed: int
    failures: dict[TrialId, str]

    def summary(self) -> str:
        total = len(self.run.manifest.places())
        return f"{len(self.failures)} of {total} trials failed. The rest are in {self.run.folder}."

    def errors(self) -> list[str]:
        """Return a message for each learner and cause."""
        alike: dict[tuple[str, str], list[str]] = {}
        for (dataset, split, learner), message in self.failures.items():
            alike.setdefault((learner, message), []).append(f"{dataset} fold {split}")
        return [f"{name} failed on {listing(at, 4)}:\n{why}" for (name, why), at in alike.items()]


def known_rows(plan: Plan, force: bool, dry_run: bool = False) -> ResultRows:
    """Look for each trial's row in the run's own folder, and then in the record."""
    metrics = list(map(short_name, plan.config.experiment.named_metrics))
    record = plan.record if plan.takes_recorded_rows else []
    recorded = recorded_rows(record, plan.manifest, plan.split_texts, metrics)
    if force:  # which refits a recorded method only if it is named
        recorded = {place: row for place, row in recorded.items() if place[2] not in plan.named}
    return recorded | stored_rows(plan, force, dry_run)


def stored_rows(plan: Plan, force: bool, dry_run: bool = False) -> ResultRows:
    """Return the rows of the trials that need not run again.

    A trial that differs from a stored one only in its threshold is derived from it, and stored.
    """
    store = TrialStore(plan.home)
    rows = {}
    by_fit = {fit: list(keys) for fit, keys in groupby(store.keys(), fit_of)}
    for place, key in plan.keys.items():
        method = plan.methods[place[2]]
        if force and method.name in plan.selected and fit_of(key) not in plan.fresh:
            continue
        for stored in sorted(by_fit.get(fit_of(key), ()), key=lambda each: each != key):
            outcome = store.load(stored)
            if not outcome or (method.chooses_threshold and outcome.thresholds_by_rule is None):
                continue
            if loaded_files.are_unchanged(outcome.facts.get("loaded", {}), plan.config.folder):
                if stored != key and not dry_run:
                    store.save(key, outcome, method)
                rows[place] = row_of(outcome, method, plan.metrics) | {"trial": key}
                break
    for path in dict.fromkeys(store.damaged):
        _log.warning(f"{path} is damaged, so its trial must run again.")
    return rows


def _drop_other_thresholds(plan: Plan) -> None:
    """A forced refit replaces the fit under every threshold, so that no old one comes back."""
    store = TrialStore(plan.home)
    wanted = set(plan.keys.values())
    refitted = {fit_of(key) for place, key in plan.keys.items() if place[2] in plan.selected}
    refitted -= plan.fresh
    for key in set(store.keys()) - wanted:
        if fit_of(key) in refitted:
            store.path(key).unlink()


def imported_outcomes(plan: Plan, rows: ResultRows) -> Iterator[tuple[TrialId, Outcome]]:
    """Yield the selected imported methods' outcomes that are not stored yet."""
    seen: dict[tuple[str, Path], TrialId] = {}
    facts = plan.datasets
    for place in plan.keys:
        dataset, split, name = place
        method = plan.methods[name]
        if name not in plan.selected or not method.is_imported:
            continue
        files = imported.files_of(method, plan.config, facts[dataset], split)
        for path in files.paths.values():
            if seen.setdefault((name, path), place) != place:
                problem = (
                    f"{path} would serve two splits. Put {{dataset}} and {{split}} in its name."
                )
                raise plan.config.document.error(("learners", method.entry), problem)
        if place not in rows:
            loaded = plan.data.loaded[dataset]
            listed = loaded.listed_splits[split]
            is_drawn = facts[dataset].evaluation.kind in ("cross-validation", "holdout")
            yield place, imported.outcome_of(files, loaded.data, listed, is_drawn)


def execute(plan: Plan, executor: "Executor", force: bool, jobs: int | None) -> Conclusion:
    with with_umask(plan.data.umask()), holding(plan.home):
        check_is_ours(plan.folder, plan.manifest, force)
        plan.folder.mkdir(parents=True, exist_ok=True)
        rows = known_rows(plan, force)
        for note in notes_on_the_record(plan, rows):
            _log.warning(note)
        failures = {}
        reused = set(rows)
        for place, outcome in imported_outcomes(plan, rows):  # first, as a wrong file stops the run
            _keep(plan, rows, [place], outcome, {})
        _warn_of_imported(plan, rows)
        if force:
            _drop_other_thresholds(plan)
        manifest = _methods_to_keep(plan, rows)
        splits = plan.split_texts
        _warn_of_replacing(plan, manifest)
        write_description(plan.folder, manifest, splits)
        missing = [place for place in manifest.places() if place not in rows]
        try:
            if missing:
                _embed(plan, missing, jobs)
                failures = _run_trials(plan, manifest, rows, missing, executor, force)
        finally:
            results = write_results(plan.folder, manifest, rows)
        manifest = _with_loaded_files(plan, manifest, rows)
    run = Run(plan.folder, manifest, splits, results)
    return Conclusion(run, len(rows.keys() - reused), failures)


def _with_loaded_files(plan: Plan, manifest: Manifest, rows: ResultRows) -> Manifest:
    """Only the trials know which modules and other files a user's method loads."""
    loaded = {name: each for row in rows.values() for name, each in row.get("loaded", {}).items()}
    modules = {name for row in rows.values() for name in row.get("modules", ())}
    if manifest.origin and (loaded or modules):
        modules.update(manifest.origin.modules or ())
        changes = {"loaded": dict(sorted(loaded.items())), "modules": sorted(modules)}
        manifest = manifest.model_copy(
            update={"origin": manifest.origin.model_copy(update=changes)}
        )
        write_manifest(plan.folder, manifest)
    return manifest


def rows_of_trials(plan: Plan, places: list[TrialId], executor: "Executor") -> ResultRows:
    """Run only these trials, as far as the folder lacks them. It then holds no whole table."""
    with holding(plan.home):
        plan.folder.mkdir(parents=True, exist_ok=True)
        rows = {place: row for place, row in stored_rows(plan, False).items() if place in places}
        if missing := [place for place in places if place not in rows]:
            _embed(plan, missing, None)
            if failures := _run_trials(plan, plan.manifest, rows, missing, executor):
                place, message = failures.popitem()
                raise InsdifError(f"The trial {place} failed: {message}")
    return rows


def _warn_of_imported(plan: Plan, rows: ResultRows) -> None:
    found = ((place[2], row["warnings"]) for place, row in rows.items() if row["warnings"])
    for name, text in dict(found).items():
        if plan.methods[name].is_imported:
            _log.warning(f"Warning: {name}: {text}")


def _warn_of_replacing(plan: Plan, manifest: Manifest) -> None:
    if not (plan.folder / MANIFEST).exists():
        return
    try:
        earlier = read_manifest(plan.folder)
    except InputError:
        _log.warning(
            f"{plan.folder / MANIFEST} is unreadable, and is rewritten. Its trials are kept."
        )
        return
    seed = earlier.config.seed
    sets = [(d.hash, d.evaluation) for d in manifest.datasets]
    if seed != manifest.config.seed:
        what = f"for seed {seed}"
        back = f"the same command with --seed {seed}"
    elif any((data.hash, data.evaluation) not in sets for data in earlier.datasets):
        what = "for other data or splits"
        back = "the earlier config and data"
    else:
        return
    _log.warning(
        f"{plan.folder} holds a table {what}, which this run replaces. Its trials stay, so {back} "
        "brings it back. To keep both tables, give this run its own --out."
    )


def _methods_to_keep(plan: Plan, rows: ResultRows) -> Manifest:
    """Return the manifest with the selected methods, and any other whose trials are all stored."""
    manifest = plan.manifest
    left_out = {place[2] for place in plan.keys if place not in rows} - set(plan.selected)
    if left_out and (plan.folder / MANIFEST).exists():
        _log.warning(f"Not in the table, as they have trials to run: {listing(sorted(left_out))}.")
    kept = [method for method in manifest.learners if method.name not in left_out]
    return manifest.model_copy(update={"learners": kept})


def _run_trials(
    plan: Plan,
    manifest: Manifest,
    rows: ResultRows,
    places: list[TrialId],
    executor: "Executor",
    force: bool = False,
) -> dict[TrialId, str]:
    plan.start_server()
    # On demand, since a run that has nothing to fit should not wait for scikit-learn.
    from insdif_cli.experiment.rankings import rankings_for
    from insdif_cli.experiment.trial import run_trial

    by_key: dict[str, list[TrialId]] = {}  # equal methods share their trials
    for place in places:
        by_key.setdefault(fit_of(plan.keys[place]), []).append(place)
    saved = 0.0
    total = len(places) + sum("record" not in rows[at] for at in manifest.places() if at in rows)
    failures: dict[TrialId, str] = {}
    if reused := total - len(places):
        _log.info(f"Reusing {counted(reused, 'stored trial')}.")
    # Of equal methods, one that chooses a threshold runs, since its trial serves the others too.
    leaders = [
        max(same, key=lambda at: plan.methods[at[2]].chooses_threshold) for same in by_key.values()
    ]
    rankings = rankings_for(plan, leaders, executor, force)
    tasks = []
    selector_facts = {}
    for place in leaders:
        key = fit_of(plan.keys[place])
        if isinstance(ranking := rankings.get(place), Failure):
            failures |= dict.fromkeys(by_key[key], ranking.message)
        else:
            tasks.append(Task(key, place, partial(run_trial, ranking=ranking)))
            selector_facts[key] = ranking.facts if ranking else {}
    work = largest_first(plan, tasks)
    done = reused + len(failures)
    report_progress(plan.config.title, done, total, f"{done}/{total} trials")
    with closing(executor(*work)) as finished:
        for job, outcome in finished:
            if isinstance(outcome, Failure):
                failures |= dict.fromkeys(by_key[job.key], outcome.message)
            else:
                _keep(plan, rows, by_key[job.key], outcome, selector_facts[job.key])
            if time.monotonic() - saved > _SAVE_EVERY + len(rows) / 500:  # a long file, less often
                write_results(plan.folder, manifest, rows)
                saved = time.monotonic()
            done += len(by_key[job.key])
            report_progress(plan.config.title, done, total, f"{done}/{total} trials")
    return {place: failures[place] for place in places if place in failures}


def _embed(plan: Plan, places: list[TrialId], jobs: int | None) -> None:
    """An embedding is not fitted, so all splits and methods can share it."""
    names = {data.name: data.plain_name for data in plan.manifest.datasets}
    pairs = ((names[dataset], plan.methods[method].encoder) for dataset, _, method in places)
    for name, encoder in dict.fromkeys(pairs):
        if encoder and (texts := plan.data.loaded[name].data.texts) is not None:
            embeddings.prepare(plan.encoders[encoder], texts, name, jobs or joblib.cpu_count())


def _keep(
    plan: Plan, rows: ResultRows, places: list[TrialId], outcome: Outcome, selector: dict[str, Any]
) -> None:
    """`selector` has the facts of its selector's fit, with the files that it read."""
    facts = loaded_files.relative_to(plan.config.folder, outcome.facts)
    facts["loaded"] |= selector.get("loaded", {})
    facts["modules"] += selector.get("modules", ())
    outcome = outcome._replace(facts=facts)
    methods = {plan.keys[place]: plan.methods[place[2]] for place in places}
    for key, method in methods.items():
        TrialStore(plan.home).save(key, outcome, method)
        plan.fresh.add(fit_of(key))
    for place in places:
        row = row_of(outcome, plan.methods[place[2]], plan.metrics)
        rows[place] = row | {"trial": plan.keys[place]}
