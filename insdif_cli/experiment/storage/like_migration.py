"""Up to format 5, a run with `like` held no row of its baselines. It gains them as it is read."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from insdif_cli.experiment.config.like import beside_namesake
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage.record import recorded_rows, settings_of
from insdif_cli.metrics.own import short_name

if TYPE_CHECKING:
    from insdif_cli.experiment.storage.run import Run


def with_baselines(run: "Run", record: list["Run"]) -> "Run":
    manifest = run.manifest
    if not record or (manifest.origin and manifest.origin.folder is None):  # a bundled config
        return run
    own = {method.name: method for method in manifest.learners}
    baselines = [_beside(own, each, record[0].folder.name) for each in record[0].manifest.learners]
    config = manifest.config
    if not manifest.datasets[0].study:  # equal splits were enough, whatever the seed
        config = config.model_copy(update={"seed": record[0].manifest.config.seed})
    wanted = manifest.model_copy(update={"learners": baselines, "config": config})
    rows = recorded_rows(record, wanted, run.splits, list(map(short_name, config.metrics or ())))
    fitted = set(manifest.places())
    methods = dict(own)
    added = []
    for method in baselines:
        skip = []
        for data in manifest.datasets:
            places = [(data.name, split, method.name) for split in range(data.n_splits)]
            if places[0] not in fitted and all(place in rows for place in places):
                added += places
            elif places[0] not in fitted:
                skip.append(data.name)
        if len(skip) < len(manifest.datasets):
            kept = own.get(method.name, method)
            methods[method.name] = kept.model_copy(update={"skip": skip or None})
    if not added:
        return run
    index = pd.MultiIndex.from_tuples(added, names=["dataset", "split", "learner"])
    more = pd.DataFrame([rows[place] for place in added], index).reset_index()
    if study := manifest.datasets[0].study:
        levels = {data.name: data.level for data in manifest.datasets}
        more = more.assign(study=study, level=more.dataset.map(levels))
    return replace(
        run,
        manifest=manifest.model_copy(update={"learners": list(methods.values())}),
        results=pd.concat([run.results, more], ignore_index=True),
    )


def _beside(own: dict[str, Method], recorded: Method, record: str) -> Method:
    """A method of the user's keeps its name, and the record's other one gets a new one."""
    changes: dict[str, str | None] = {"role": "baseline", "skip": None}
    if recorded.name in own and settings_of(own[recorded.name]) != settings_of(recorded):
        changes["name"] = changes["entry"] = beside_namesake(recorded.name, record)
        changes["title"] = recorded.title and beside_namesake(recorded.title, record)
    return recorded.model_copy(update=changes)
