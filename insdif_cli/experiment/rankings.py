"""Each selector's ranking of a split's features, which all its levels and classifiers share."""

from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from insdif_cli.archive import DamagedError, read_archive, write_archive
from insdif_cli.experiment.jobs import Task, largest_first
from insdif_cli.experiment.methods import loaded_files
from insdif_cli.experiment.outcome import Failure
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.storage.manifest import TrialId
from insdif_cli.experiment.storage.trials import TrialStore
from insdif_cli.experiment.trial import run_selector
from insdif_cli.model.ranking import Ranking
from insdif_cli.progress import report_progress

if TYPE_CHECKING:
    from insdif_cli.experiment.workers.pool import Executor

VERSION = 1


def rankings_for(
    plan: Plan, places: list[TrialId], executor: "Executor", force: bool
) -> dict[TrialId, Ranking | Failure]:
    """Return one for each of these trials that selects, fitting those that are not stored."""
    keeps: dict[str, list[float]] = {}
    key_of = {}
    for place in places:
        if (select := plan.method_at(place).select) and select.keep:
            key_of[place] = plan.ranking_key(place)
            keeps.setdefault(key_of[place], []).append(select.keep)

    found: dict[str, Ranking | Failure] = {}
    tasks = []
    for key, place in {key: place for place, key in key_of.items()}.items():
        stored = None if force and key not in plan.fresh else _load(plan, key)
        if stored and all(map(stored.reaches, keeps[key])):
            found[key] = stored
        else:
            tasks.append(Task(key, place, partial(run_selector, keeps=keeps[key])))
    if tasks:
        with closing(executor(*largest_first(plan, tasks))) as finished:
            for done, (job, result) in enumerate(finished, 1):
                found[job.key] = result
                if isinstance(result, Ranking):
                    _save(plan, job.key, result)
                report_progress(
                    plan.config.title, done, len(tasks), f"{done}/{len(tasks)} selectors"
                )
    return {place: found[key] for place, key in key_of.items()}


def _path(plan: Plan, key: str) -> Path:
    return TrialStore(plan.home).folder / "rankings" / f"{key}.npz"


def _save(plan: Plan, key: str, ranking: Ranking) -> None:
    facts = ranking.facts
    facts |= loaded_files.relative_to(plan.config.folder, facts)
    header = {"version": VERSION, "key": key, "n_features": ranking.n_features, "facts": facts}
    _path(plan, key).parent.mkdir(exist_ok=True)
    write_archive(_path(plan, key), header, {"order": ranking.order})
    plan.fresh.add(key)


def _load(plan: Plan, key: str) -> Ranking | None:
    """One that is absent, damaged or out of date is fitted again."""
    with suppress(DamagedError):
        if _path(plan, key).exists():
            header, arrays = read_archive(_path(plan, key))
            is_its_own = header.get("key") == key
            if is_its_own and loaded_files.are_unchanged(
                header["facts"]["loaded"], plan.config.folder
            ):
                return Ranking(arrays["order"], header["n_features"], header["facts"])
    return None
