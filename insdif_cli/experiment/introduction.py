"""What a run says before it begins."""

import logging
from collections.abc import Iterator

from insdif_cli.errors import counted, listing
from insdif_cli.experiment.config.like import recorded_methods
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.storage.folder import RECORD
from insdif_cli.experiment.storage.manifest import (
    read_manifest,
    warnings_about,
)

_log = logging.getLogger(__name__)


def notes_on_the_record(plan: Plan) -> Iterator[str]:
    """Yield what the user should know, before any work, about the record that `like` names."""
    config = plan.config
    like = config.experiment.like
    if not like or config.is_study or not (RECORD / like).is_dir():
        return
    if config.unrecorded_metrics:
        yield (
            f"The record {like} does not have {listing(config.unrecorded_metrics)}, and ships "
            "without its trials. So this run fits the record's methods too."
        )
    elif not set(recorded_methods(like)) <= set(config.experiment.learners):
        recorded = {data.hash for data in read_manifest(RECORD / like).datasets}
        others = [data.plain_name for data in plan.manifest.datasets if data.hash not in recorded]
        if others:
            yield (
                f"Warning: the methods of {like} were not run on {listing(dict.fromkeys(others))}, "
                "so it drops out of the ranks beside that record. To run them there, add this "
                f"line under `learners`:\n  {like}:"
            )


def introduce(plan: Plan) -> None:
    for note in notes_on_the_record(plan):
        _log.warning(note)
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
