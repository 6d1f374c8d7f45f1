"""What a run says before it begins."""

import logging
from collections.abc import Collection, Iterator

from insdif_cli.errors import counted, listing
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.storage.manifest import (
    TrialId,
    warnings_about,
)
from insdif_cli.metrics.own import short_name

_log = logging.getLogger(__name__)


def notes_on_the_record(plan: Plan, known: Collection[TrialId]) -> Iterator[str]:
    """Yield what the user should know of the record's methods, given the trials that are known."""
    if not plan.record:
        return
    like = plan.config.experiment.like
    recorded = plan.record[0]
    theirs = {method.name for method in recorded.manifest.learners} | set(plan.config.unasked)
    baselines = [name for name in plan.selected if plan.methods[name].role == "baseline"]
    lacking = [at for at in plan.keys if at[2] in theirs and at[2] in baselines and at not in known]
    if lacking:
        metrics = plan.config.experiment.named_metrics
        absent = [name for name in metrics if short_name(name) not in recorded.results]
        why = f", since it does not have {listing(absent)}" if absent else ""
        yield (
            f"This run fits {counted(len(lacking), 'trial')} of the methods of {like}, which are "
            f"not taken from that record{why}."
        )
    hashes = {data.hash for run in plan.record for data in run.manifest.datasets}
    others = [data.plain_name for data in plan.manifest.datasets if data.hash not in hashes]
    is_unasked = any(key == name for key, name in plan.config.unasked.items())
    if others and is_unasked and not plan.config.is_study:
        yield (
            f"Warning: the methods of {like} were not run on {listing(dict.fromkeys(others))}, "
            "so it drops out of the ranks beside that record. To run them there, add this "
            f"line under `learners`:\n  {like}:"
        )


def introduce(plan: Plan) -> None:
    facts = {data.plain_name: data for data in plan.manifest.datasets}
    for name, data in facts.items():
        features = counted(data.features, "feature") if data.features else "text"
        _log.info(
            f"{name}: {counted(data.examples, 'example')}, "
            f"{features}, {counted(data.labels, 'label')} "
            f"({data.cardinality:.2f} an example)"
        )
        notes = [note for note in data.notes if note not in data.warnings]
        if data.n_with_a_copy:
            notes.append(f"{data.n_with_a_copy:,} rows have a copy, and copies are kept together")
        if notes and not data.source:
            _log.info(f"  {'; '.join(notes)}")
    for text in warnings_about(facts):
        _log.warning(f"Warning: {text}")
