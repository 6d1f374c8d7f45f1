"""The runs that a run brings with it: its studies, and the record that its `like` names."""

import logging
from dataclasses import replace
from pathlib import Path

from insdif_cli.analysis.comparison import identities, lacks_metrics, metrics_of
from insdif_cli.experiment.storage.folder import RECORD, is_recorded
from insdif_cli.experiment.storage.run import Run, read_run


def with_studies(runs: list[Run]) -> list[Run]:
    found: dict[Path, Run] = {}
    for run in runs:
        studies = run.studies
        if len(studies) < len(run.manifest.studies):
            logging.getLogger(__name__).warning(
                f"Warning: not all the studies of {run.folder} have been run. Run its config again."
            )
        found |= {each.folder.resolve(): each for each in (run, *studies)}
    return list(found.values())


def liked_records(runs: list[Run]) -> list[Run]:
    """Return what the records add to these runs' data sets, unless they are named already."""
    named = {run.home.name for run in runs if is_recorded(run)}
    found: list[Run] = []
    runs = [run for run in runs if not _is_bundled(run)]
    for like in dict.fromkeys(run.manifest.config.like for run in runs):
        if like and like not in named and (RECORD / like).is_dir():
            own = [run for run in runs if run.manifest.config.like == like]
            records = with_studies([read_run(RECORD / like)])
            found += filter(None, (_beside(own, record) for record in records))
    return found


def _is_bundled(run: Run) -> bool:
    """A bundled config takes only its protocol from `like`, and is a whole comparison."""
    origin = run.manifest.origin
    return is_recorded(run) or (origin is not None and origin.folder is None)


def _beside(runs: list[Run], record: Run) -> Run | None:
    """Keep the record's results on these runs' splits, but for methods that they ran themselves."""
    metrics = metrics_of(runs)
    if lacks_metrics(record, metrics):
        return None
    identity_of = identities(record)
    own_identities = [identities(run) for run in runs]
    shared = {each for found in own_identities for each in found.values()}
    datasets = [data for data in record.manifest.datasets if identity_of[data.name] in shared]
    fitted: list[tuple[object, ...]] = []
    for run, found in zip(runs, own_identities, strict=True):
        for data in run.manifest.datasets:
            methods = (m for m in run.manifest.learners if data.plain_name not in (m.skip or ()))
            identity = found[data.name]
            fitted += ((identity, each.name, each.settings, each.decision) for each in methods)
    learners = []
    for method in record.manifest.learners:
        own = method.name, method.settings, method.decision
        if any((identity_of[data.name], *own) not in fitted for data in datasets):
            learners.append(method)
    if not learners:
        return None
    rows = record.results
    is_kept = rows.dataset.isin([data.name for data in datasets])
    is_kept &= rows.learner.isin([method.name for method in learners])
    as_baselines: dict[str, object] = {"metrics": metrics, "report": {}, "paper_table": None}
    config = record.manifest.config.model_copy(update=as_baselines)
    changes = {"datasets": datasets, "learners": learners, "config": config}
    return replace(
        record, manifest=record.manifest.model_copy(update=changes), results=rows[is_kept]
    )
