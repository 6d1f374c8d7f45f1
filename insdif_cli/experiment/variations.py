"""An experiment's configs under other seeds, and under other readings of its methods."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from insdif_cli.experiment.config.load import Config
from insdif_cli.experiment.config.schema import MAX_SEED, LearnerEntry
from insdif_cli.experiment.methods.method import Method, name_with
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.storage.manifest import DatasetFacts

_SETTINGS = ("scale", "threshold")  # that a reading may give, beside parameters


class Reading(NamedTuple):
    """A method with other values for settings that a paper omits."""

    method: str
    values: dict[str, Any]
    datasets: list[str]

    @property
    def name(self) -> str:
        return name_with(self.method, self.values)


def is_todays(reading: Reading, method: Method) -> bool:
    todays = method.params | {name: getattr(method, name) for name in _SETTINGS}
    return all(name in todays and todays[name] == value for name, value in reading.values.items())


def under_seed(plan: Plan, offset: int, wanted: Collection[tuple[str, str]]) -> Config | None:
    """Return the config of those `wanted` data sets and methods that a later seed may change."""
    entries = {}
    for name, method in plan.methods.items():
        datasets = [
            data.plain_name
            for data in plan.manifest.datasets
            if (data.name, name) in wanted and (not is_fixed(data) or _is_random(method))
        ]
        if datasets:
            entries[name] = _entry_of(plan, method, {}), datasets
    seed = (plan.config.experiment.seed + offset) % (MAX_SEED + 1)
    return _config_of(plan, f"seed {seed}", entries, seed)


def under_readings(plan: Plan, readings: list[Reading]) -> Config | None:
    """Return one config with a method for each reading."""
    entries: dict[str, tuple[LearnerEntry, list[str]]] = {}
    for reading in readings:
        entry = _entry_of(plan, plan.methods[reading.method], reading.values)
        _, datasets = entries.setdefault(reading.name, (entry, []))
        datasets += reading.datasets
    return _config_of(plan, "readings", entries, plan.config.experiment.seed)


def is_fixed(data: DatasetFacts) -> bool:
    """Whether its training and test examples are the same under every seed."""
    return not data.study and (data.evaluation.kind == "time" or not data.evaluation.is_drawn)


def _is_random(method: Method) -> bool:
    from insdif_cli.model.build import build  # which imports scikit-learn

    if method.is_imported:
        return False
    has_inner_folds = method.tune or method.chooses_threshold or method.calibrate
    selects_at_random = method.select and method.select.name == "random"
    if method.is_external or method.is_auto or has_inner_folds or selects_at_random:
        return True
    return method.params.get("random_state") is None and build(method, 0, {})._is_random


def _entry_of(plan: Plan, method: Method, values: dict[str, Any]) -> LearnerEntry:
    """Return the entry of this method alone. A value that is given is no longer tuned."""
    entry = plan.config.experiment.learners[method.entry]
    params = {name: value for name, value in values.items() if name not in _SETTINGS}
    grid = {name: each for name, each in method.grid.items() if name not in values}
    changes = {
        "use": method.entry if entry.use is None else entry.use,
        "params": entry.params | method.swept | params,
        "tune": entry.tune.model_copy(update={"grid": grid}) if entry.tune and grid else None,
        "sweep": None,
    }
    changes |= {name: values[name] for name in _SETTINGS if name in values}
    return entry.model_copy(update=changes)


def _config_of(
    plan: Plan, title: str, entries: Mapping[str, tuple[LearnerEntry, list[str]]], seed: int
) -> Config | None:
    """`entries` has each method's entry, and the data sets that it runs on."""
    if not entries:
        return None
    experiment = plan.config.experiment
    used = {name for _, datasets in entries.values() for name in datasets}
    names = dict.fromkeys(data.plain_name for data in plan.manifest.datasets)
    kept = [each for name, each in zip(names, experiment.datasets, strict=True) if name in used]
    learners = {}
    for name, (entry, datasets) in entries.items():
        skip = sorted(used - set(datasets)) or None
        skip_tuning = sorted(used.intersection(entry.skip_tuning or ())) or None
        learners[name] = entry.model_copy(update={"skip": skip, "skip_tuning": skip_tuning})
    name = f"{plan.config.title}, {title}"
    changes = {"name": name, "datasets": kept, "learners": learners, "seed": seed}
    changes |= {"paper_table": None, "like": None}
    experiment = experiment.model_copy(update=changes)
    return replace(plan.config, name=name, experiment=experiment, studies={}, is_study=False)
