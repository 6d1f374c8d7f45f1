"""The records that ship with insdif. Each is a read-only cache of its trials' rows."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.methods.versions import digest
from insdif_cli.experiment.storage.manifest import DatasetFacts, Manifest, TrialId
from insdif_cli.model.settings import plain

if TYPE_CHECKING:
    from insdif_cli.experiment.storage.run import Run, Splits

ResultRows = dict[TrialId, dict[str, Any]]


def recorded_rows(
    record: Iterable["Run"], manifest: Manifest, splits: "Splits", metrics: Collection[str] = ()
) -> ResultRows:
    """Return the row of each baseline's trial whose settings, data and split are the record's.

    `record` is its main run and its studies. They have no trials to derive a metric from.
    """
    wanted: dict[object, list[TrialId]] = {}
    baselines = {each.name for each in manifest.learners if each.role == "baseline"}
    for place, key in _keys(manifest, splits).items():
        if place[2] in baselines:
            wanted.setdefault(key, []).append(place)
    rows: ResultRows = {}
    for run in record:
        if not set(metrics) <= set(run.results):
            continue
        keys = _keys(run.manifest, run.splits)
        results = run.results.drop(columns=["study", "level"], errors="ignore")
        results = results.assign(trial="", cpu=results.cpu.replace("", run.manifest.cpu))
        results = results.assign(record=run.home.name).set_index(["dataset", "split", "learner"])
        is_wanted = [keys[place] in wanted for place in results.index]
        for place, row in results[is_wanted].to_dict("index").items():
            rows |= dict.fromkeys(wanted[keys[place]], row)
    return rows


def settings_of(method: Method) -> str:
    """Return a hash of all that decides a method's figures, but for its code."""
    return digest(plain([method.settings, method.decision]))


def _keys(manifest: Manifest, splits: "Splits") -> dict[TrialId, object]:
    data = {each.name: _data_key(each) for each in manifest.datasets}
    settings = {
        (each.name, method.name): settings_of(method.on(each.plain_name))
        for each in manifest.datasets
        for method in manifest.learners
    }
    seed = manifest.config.seed
    keys: dict[TrialId, object] = {}
    for dataset, split, name in manifest.places():
        # The number tells apart the seeds of a fixed split.
        rows = split, splits[dataset][split]
        keys[dataset, split, name] = data[dataset], rows, seed, settings[dataset, name]
    return keys


def _data_key(data: DatasetFacts) -> object:
    return data.hash, data.train_on, data.evaluation.keep_copies_together, data.study, data.level
