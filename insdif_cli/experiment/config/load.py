"""Finding, reading and checking a config file."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.load import PathOrName, load
from insdif_cli.datasets.memory import from_memory
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError, excerpt, suggest
from insdif_cli.experiment.config.like import release_of, with_inherited
from insdif_cli.experiment.config.schema import (
    DatasetEntry,
    Experiment,
    LearnerEntry,
    ReportSettings,
    Resampling,
)
from insdif_cli.experiment.config.strict_yaml import Document, Location, read_yaml
from insdif_cli.experiment.config.study_list import study_documents
from insdif_cli.files import bundled, user_path
from insdif_cli.metrics.own import short_name
from insdif_cli.model.settings import Section, Select, Tune, plain

_MAX_TRIALS = 100_000
_EXPECTED = {
    "dict_type": "a mapping, such as {key: value}",
    "model_type": "a mapping, such as {key: value}",
    "list_type": "a list, such as [a, b]",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "string_type": "text",
}


@dataclass(frozen=True)
class Config:
    name: str
    experiment: Experiment
    folder: Path  # what its paths are relative to
    document: Document
    file: str | None = None  # its name in that folder
    written: Any = None  # all that the user wrote, also for one of its studies
    studies: dict[str, "Config"] = field(default_factory=dict)  # by the name of each one's folder
    is_study: bool = False  # whether it is one of those
    unasked: dict[str, str] = field(default_factory=dict)  # the baselines that only `like` brings
    like_release: str | None = None  # whose baselines those are, unless they are today's

    @property
    def title(self) -> str:
        return f"{self.name}, {self.experiment.levels[0][0]}" if self.is_study else self.name

    @property
    def is_bundled(self) -> bool:
        return self.file is not None and _is_bundled(self.folder)

    def path(self, written: str) -> Path:
        return _path(self.folder, written)

    def resolved(self) -> dict[str, Any]:
        """Return the config with its defaults filled in, as plain data."""
        values = plain(self.experiment.model_dump(exclude_none=True))
        values |= {"like_release": self.like_release} if self.like_release else {}
        return {"name": self.name} | values | {"paper_table": self.experiment.paper_table}


def load_config(source: PathOrName | Mapping[str, Any], **overrides: Any) -> Config:
    """`source` is a path, the name of a bundled config, or a mapping with the YAML's keys."""
    if isinstance(source, Mapping):
        path = Path("experiment")
        document = Document("config", dict(source))
    else:
        path = find_bundled(source, "configs")
        document = read_yaml(path)
    if not isinstance(document.value, dict):
        raise document.error((), "a config is a mapping with at least `datasets` and `learners`.")
    given = {key: value for key, value in overrides.items() if value is not None}
    # A bundled config takes only its protocol from `like`, and is a whole comparison.
    adds_baselines = isinstance(source, Mapping) or not _is_bundled(path.parent)
    release = release_of(document, None if isinstance(source, Mapping) else path)
    values, unasked = with_inherited(document, given, adds_baselines, release)
    experiment = _validated(document, values)
    config = Config(
        experiment.name or path.stem,
        experiment,
        path.parent,
        document,
        file=None if isinstance(source, Mapping) else path.name,
        written=document.value,
        unasked=unasked,
        like_release=release,
    )
    _check(config)
    _check_report(config)
    studies: dict[str, Config] = {}
    for each, lists_learners in study_documents(document, values, experiment):
        has_baselines = adds_baselines and not lists_learners
        inherited, unasked = with_inherited(each, given, has_baselines, release)
        its_own = _validated(each, inherited)
        study = replace(config, experiment=its_own, document=each, is_study=True, unasked=unasked)
        _check(study)
        name = study.experiment.levels[0][0]
        n_earlier = sum(other.experiment.levels[0][0] == name for other in studies.values())
        studies[f"{name}-{n_earlier + 1}" if n_earlier else name] = study
    return replace(config, studies=studies)


def _is_bundled(folder: Path) -> bool:
    return folder.resolve() == bundled("configs").resolve()


def _validated(document: Document, values: dict[str, Any]) -> Experiment:
    try:
        experiment = Experiment.model_validate(values)
    except ValidationError as error:
        raise explain(document, error, _section) from None
    experiment._inherits_evaluation = "evaluation" not in document.value
    return experiment


def _check(config: Config) -> None:
    experiment = config.experiment
    document = config.document
    for index, written in enumerate(entry.path for entry in experiment.datasets):
        if written and written not in CATALOG and not config.path(written).is_file():
            problem = f"there is no file {config.path(written)}."
            if written == Path(written).stem:
                problem = f"unknown data set {written!r}. {suggest(written, CATALOG)}"
            raise document.error(("datasets", index), problem)
    splits = sum(experiment.evaluation_of(entry).n_splits for entry in experiment.datasets)
    methods = (math.prod(map(len, (e.sweep or {}).values())) for e in experiment.learners.values())
    if (count := splits * sum(methods) * max(1, len(experiment.levels))) > _MAX_TRIALS:
        problem = f"that is {count:,} trials, above the limit of {_MAX_TRIALS:,} for one run."
        raise document.error(("evaluation",), f"{problem} Use fewer folds, repeats or methods.")
    _check_study(config)
    ours = [name for name, entry in experiment.learners.items() if entry.role == "ours"]
    if ours[1:]:
        problem = f"{ours[0]} is ours already. Make this one a variant or a baseline."
        raise document.error(("learners", ours[1], "role"), problem)
    short_names = list(map(short_name, experiment.named_metrics))
    for name in short_names:
        if short_names.count(name) > 1:
            raise document.error(("metrics",), f"two metrics are called {name}. Rename one.")


def _check_report(config: Config) -> None:
    """A sweep's method, such as mine(alpha=1), is known by its entry."""
    experiment = config.experiment
    known = experiment.learners
    against = experiment.report.against
    if against and against not in known and against.partition("(")[0] not in known:
        problem = f"there is no learner {against!r}. {suggest(against, known)}"
        raise config.document.error(("report", "against"), problem)


def _check_study(config: Config) -> None:
    experiment = config.experiment
    sets_keep = experiment.study_sets_keep
    if experiment.study and experiment.paper_table:
        raise config.document.error(("study",), "the paper has no study, so drop `paper_table`.")
    for name, entry in experiment.learners.items():
        if experiment.study and (entry.scores or entry.predictions):
            problem = "outputs that were made elsewhere cannot follow a study's changes."
            raise config.document.error(("learners", name), problem)
        if entry.select and entry.select.keep is None and not (sets_keep or name in config.unasked):
            problem = "it needs `keep`: a share of the features below 1, or a count."
            raise config.document.error(("learners", name, "select"), problem)
    if sets_keep and not any(entry.select for entry in experiment.learners.values()):
        raise config.document.error(
            ("study",), f"{experiment.levels[0][0]} needs a method with `select`."
        )


def locate(entry: DatasetEntry, folder: Path) -> tuple[str | Path, Path | None]:
    """Return an entry's catalog name or file, and its test file."""
    assert entry.path
    source = entry.path if entry.path in CATALOG else _path(folder, entry.path)
    return source, _path(folder, entry.test_path) if entry.test_path else None


def load_entry(entry: DatasetEntry, folder: Path, finds_times: bool = False) -> Dataset:
    if entry.path:
        request = Request(**vars(entry.read_options()), returns_dates=finds_times)
        if entry.label_list:
            request = replace(request, label_list=str(_path(folder, entry.label_list)))
        data = load(*locate(entry, folder), request)
    elif not isinstance(data := entry.features, Dataset):
        data = from_memory(entry.name or "", entry.features, entry.labels)
    return replace(data, name=entry.name or data.name)


def _path(folder: Path, written: str) -> Path:
    return folder / user_path(written.replace("\\", "/"))


def find_bundled(source: PathOrName, folder: str) -> Path:
    """Return a file, or else the YAML file of that name in a folder that ships with insdif."""
    path = user_path(source)
    if path.is_file() or str(source) != path.stem:
        return path
    names = sorted(each.stem for each in bundled(folder).glob("*.yaml"))
    if path.stem not in names:
        raise InputError(
            f"{path.stem!r} is not a file, and is not bundled. {suggest(path.stem, names)}"
        )
    return bundled(folder) / f"{source}.yaml"


def explain(
    document: Document, error: ValidationError, section_at: Callable[[Location], type[Section]]
) -> InputError:
    # A missing key is usually a misspelt one, so the unknown key comes first.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    location = tuple(key for key in first["loc"] if key != "[key]")
    return document.error(location, _problem(first, section_at(location[:-1])))


def _problem(error: Any, section: type[Section]) -> str:
    kind = error["type"]
    found = error["input"]
    shown = excerpt(found) if isinstance(found, str) else excerpt(str(found))[1:-1]
    if found is None:
        shown = "empty"
    if kind == "extra_forbidden":
        hint = " A parameter goes under `params`." if section is LearnerEntry else ""
        fields = section.model_fields.items()
        keys = (field.alias or key for key, field in fields if not field.exclude)
        return f"unknown key. {suggest(str(error['loc'][-1]), keys)}{hint}"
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
        case ("evaluation",) | ("datasets", _, "evaluation"):
            return Resampling
        case ("learners", _):
            return LearnerEntry
        case ("learners", _, "tune"):
            return Tune
        case ("learners", _, "select"):
            return Select
        case ("report",):
            return ReportSettings
    return Experiment
