"""Finding, reading and checking a config file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from insdif_cli.datasets.catalog import CATALOG
from insdif_cli.errors import InputError, excerpt, suggest
from insdif_cli.experiment.schema import (
    DatasetEntry,
    Evaluation,
    Experiment,
    LearnerEntry,
    Section,
    Tune,
)
from insdif_cli.experiment.strict_yaml import Document, Location, read_yaml
from insdif_cli.files import bundled, user_path

_EXPECTED = {
    "dict_type": "a mapping, such as {key: value}",
    "model_type": "a mapping, such as {key: value}",
    "list_type": "a list, such as [a, b]",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "string_type": "text",
}


@dataclass(frozen=True)
class Config:
    name: str
    experiment: Experiment
    folder: Path  # what its paths are relative to
    document: Document

    def locate(self, entry: DatasetEntry) -> tuple[str | Path, Path | None]:
        """An entry's catalog name or file, and its test file."""
        source = entry.path if entry.path in CATALOG else self.path(entry.path)
        return source, self.path(entry.test_path) if entry.test_path else None

    def path(self, written: str) -> Path:
        return self.folder / user_path(written.replace("\\", "/"))

    def resolved(self) -> dict[str, Any]:
        """The config with its defaults filled in, as plain data."""
        evaluation = self.experiment.evaluation.resolved()
        values = self.experiment.model_dump(exclude_none=True)
        paper_table = self.experiment.paper_table
        return {"name": self.name} | values | {"evaluation": evaluation, "paper_table": paper_table}


def load_config(source: str, seed: int | None = None) -> Config:
    """`source` is a path, or the name of a bundled config."""
    path = _find(source)
    document = read_yaml(path)
    if not isinstance(document.value, dict):
        raise document.error((), "a config is a mapping with at least `datasets` and `learners`.")
    try:
        experiment = Experiment.model_validate(document.value)
    except ValidationError as error:
        # A missing key is usually a misspelt one, so the unknown key comes first.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise document.error(first["loc"], _explain(first)) from None
    if seed is not None:
        experiment = experiment.model_copy(update={"seed": seed})
    config = Config(experiment.name or path.stem, experiment, path.parent, document)
    for index, entry in enumerate(experiment.datasets):
        if entry.path not in CATALOG and not config.path(entry.path).is_file():
            is_name = entry.path == Path(entry.path).stem
            problem = f"there is no file {config.path(entry.path)}."
            if is_name:
                problem = f"unknown data set {entry.path!r}. {suggest(entry.path, CATALOG)}"
            raise document.error(("datasets", index), problem)
    return config


def _find(source: str) -> Path:
    path = Path(source)
    if path.is_file() or source != path.stem:
        return path
    names = sorted(each.stem for each in bundled("configs").glob("*.yaml"))
    if source not in names:
        raise InputError(f"{source!r} is not a file or a bundled config. {suggest(source, names)}")
    return bundled("configs") / f"{source}.yaml"


def _explain(error: Any) -> str:
    kind, found = error["type"], error["input"]
    shown = excerpt(found) if isinstance(found, str) else excerpt(str(found))[1:-1]
    if found is None:
        shown = "empty"
    if kind == "extra_forbidden":
        *above, key = error["loc"]
        hint = " A parameter goes under `params`." if _section(tuple(above)) is LearnerEntry else ""
        return f"unknown key. {suggest(key, _section(tuple(above)).model_fields)}{hint}"
    if kind == "literal_error":
        choices = re.findall(r"'([^']+)'", error["ctx"]["expected"])
        return f"cannot be {shown}. {suggest(str(found).replace('None', 'none'), choices)}"
    if kind in _EXPECTED:
        return f"must be {_EXPECTED[kind]}, not {shown}."
    simple = {"missing": "this key is required.", "too_short": "cannot be empty."}
    if kind == "value_error":
        return str(error["ctx"]["error"])
    return simple.get(kind) or f"{error['msg'].replace('Input should', 'must')}, not {shown}."


def _section(location: Location) -> type[Section]:
    match location:
        case ("datasets", _):
            return DatasetEntry
        case ("evaluation",):
            return Evaluation
        case ("learners", _):
            return LearnerEntry
        case ("learners", _, "tune"):
            return Tune
    return Experiment
