"""A list of studies, of which each is a config of its own beside the main comparison."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from insdif_cli.errors import suggest
from insdif_cli.experiment.config.schema import NAMING_DATASETS, Experiment
from insdif_cli.experiment.config.strict_yaml import Document, Location
from insdif_cli.learners.registry import LEARNERS
from insdif_cli.model.settings import AUTO

_OWN_KEYS = ("datasets", "learners", "evaluation")
_OF_THE_MAIN_COMPARISON = ("study", "paper_table")


def study_documents(
    document: Document, values: dict[str, Any], main: Experiment
) -> Iterator[tuple[Document, bool]]:
    """Yield each study's config, and whether it lists its learners.

    `values` are the main comparison's, with all that `like` brings.
    """
    entries = values.get("study")
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        yield _document(document, values, main, index), "learners" in entry


def _document(document: Document, values: dict[str, Any], main: Experiment, index: int) -> Document:
    entry = values["study"][index]
    study = {
        key: each for key, each in document.value.items() if key not in _OF_THE_MAIN_COMPARISON
    }
    study["study"] = {key: each for key, each in entry.items() if key not in _OWN_KEYS}
    study["datasets"] = _datasets(entry.get("datasets"), values["datasets"])
    if "evaluation" in entry:
        study["evaluation"] = entry["evaluation"]
        study["datasets"] = [_without_evaluation(each, entry) for each in study["datasets"]]
    study["learners"] = _learners(document, index, entry.get("learners"), values, main)
    names = {name for each in study["datasets"] for name in _names_of(each)}
    study["learners"] = _on_datasets(study["learners"], names)

    # An error in one of the entry's own keys is shown where the entry has it.
    place = "study", index
    moved: dict[str | int, Location] = {"study": place}
    moved |= {key: (*place, key) for key in ("datasets", "evaluation") if key in entry}
    if isinstance(entry.get("learners"), dict):
        moved["learners"] = (*place, "learners")
    return Document(document.source, study, document.lines, moved)


def _names_of(entry: Any) -> set[str]:
    """Return what a study may call a data set of the main comparison."""
    if isinstance(entry, dict):
        return {str(entry.get("name")), *_names_of(entry.get("path"))}
    if isinstance(entry, str | PurePath):
        return {str(entry), PurePath(entry).name.partition(".")[0], PurePath(entry).stem}
    return {getattr(entry, "name", "")}


def _datasets(wanted: Any, of_main: list[Any]) -> list[Any]:
    if wanted is None:
        return of_main
    found = []
    for each in wanted:
        same = [entry for entry in of_main if isinstance(each, str) and each in _names_of(entry)]
        found.append(same[0] if same else each)
    return found


def _without_evaluation(dataset: Any, entry: dict[str, Any]) -> Any:
    """A study's evaluation overrules the one that a data set has in the main comparison."""
    if not isinstance(dataset, dict) or any(dataset is each for each in entry.get("datasets", ())):
        return dataset
    return {key: each for key, each in dataset.items() if key != "evaluation"}


def _learners(
    document: Document, index: int, wanted: Any, values: dict[str, Any], main: Experiment
) -> dict[str, Any]:
    """Return a study's learners. The record's are left bare, so that `like` fills them in."""
    written = document.value.get("learners", {main.like: None})
    if wanted is None:
        imported = [key for key, each in main.learners.items() if each.scores or each.predictions]
        return {key: each for key, each in written.items() if key not in imported}
    if isinstance(wanted, dict):
        return {key: written.get(key) if each is None else each for key, each in wanted.items()}
    known = dict.fromkeys([*written, *values["learners"], *LEARNERS, AUTO])
    for name in wanted:
        if name not in known and not main.like:
            problem = f"there is no learner {name!r}. {suggest(str(name), known)}"
            raise document.error(("study", index, "learners"), problem)
    return {name: written.get(name) for name in wanted}


def _on_datasets(learners: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """A method may skip a data set of the main comparison that the study does not have."""
    kept = {}
    for key, entry in learners.items():
        for listing in NAMING_DATASETS:
            if isinstance(entry, dict) and isinstance(entry.get(listing), list):
                entry = entry | {listing: [n for n in entry[listing] if n in names] or None}
        kept[key] = entry
    return kept
