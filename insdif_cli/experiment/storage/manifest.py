"""manifest.json: what a run is of. Older versions are brought up to date as they are read."""

import json
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from insdif_cli.datasets.copies.finding import CopyRule
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError
from insdif_cli.experiment.config.schema import Resampling
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage import migrations

FORMAT = "insdif-run"
VERSION = 7
MANIFEST = "manifest.json"
TrialId = tuple[str, int, str]  # a trial's data set, split and learner


class DatasetFacts(BaseModel):
    name: str
    examples: int
    features: int
    labels: int
    cardinality: float
    sparse: bool
    hash: str
    fingerprint: str
    notes: list[str]
    evaluation: Resampling
    n_splits: int
    source: str | None = None  # its name in the catalog
    warnings: list[str] = []
    label_sets: int | None = None  # version 1 did not count them
    label_names_hash: str | None = None  # the rest from version 3
    categories_hash: str | None = None
    study: str | None = None  # a study gives each data set a record for each level
    level: float | None = None
    copy_rule: CopyRule = "none"  # the rest from version 4
    n_with_a_copy: int = 0  # of the rows, where the splits keep copies together
    share_trained_on: float | None = None  # of the test rows, by way of an equal row or a copy
    train_on: str | None = None  # from version 5, where it has candidate labels
    share_unknown: float | None = None  # the rest from version 6
    label_list_hash: str | None = None

    @property
    def plain_name(self) -> str:
        """Its name in the config, without a study's level."""
        return self.name.rpartition("(")[0] if self.study else self.name

    def at_level(self, study: str, level: float) -> "DatasetFacts":
        name = f"{self.name}({study}={level:g})"
        return self.model_copy(update={"name": name, "study": study, "level": level})


class ResolvedConfig(BaseModel, extra="allow"):
    """The resolved config. Only these keys are read back."""

    name: str
    seed: int
    datasets: list[dict[str, Any]]
    like: str | None = None
    like_release: str | None = None  # from version 7, where the config names one
    paper_table: str | None = None
    metrics: list[str] | None = None
    report: dict[str, Any] = {}


class Origin(BaseModel):
    """What a run was made from. A file is known by its path from the config's folder."""

    folder: str | None  # the config's, from the run folder. None for a bundled config.
    config: str | None  # its file, unless it was a dict
    written: dict[str, Any] | None  # its contents, unless it held Python objects
    code: dict[str, str]  # the hash of each of the user's modules
    loaded: dict[str, str] = {}  # and of each other file that a trial read
    data: dict[str, str]  # the SHA-256 of each input that is not the catalog's
    packages: dict[str, str]  # the version of each that the user's code imports
    modules: list[str] | None = None  # from version 6: those of `code` that a trial or a metric ran
    # The address of each package that came from no index. None if only this machine has it.
    addresses: dict[str, str | None] = {}


class OwnMetric(BaseModel):
    """All that a report needs of a user's metric, so that it runs no code."""

    use: str
    sign: int
    needs_scores: bool
    hash: str


class Manifest(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    config: ResolvedConfig
    datasets: list[DatasetFacts]
    learners: list[Method]
    versions: dict[str, str]
    cpu: str
    inputs: str  # a hash of the config, the data files and all code
    origin: Origin | None = None  # the rest from version 5
    own_metrics: dict[str, OwnMetric] = {}
    studies: list[Annotated[str, Field(pattern=r"^[\w-]+$")]] = []  # the folders in studies/
    is_study: bool = False  # whether it is one of those, whose trials lie with the main run's

    @property
    def release_of_record(self) -> str:
        """The release whose edition of a record gave it its baselines."""
        return self.config.like_release or self.versions["insdif"]

    def places(self) -> list[TrialId]:
        return [
            (data.name, split, method.name)
            for data in self.datasets
            for split in range(data.n_splits)
            for method in self.learners
            if {data.plain_name, data.name}.isdisjoint(method.skip or ())
        ]


class DamagedManifestError(InputError):
    pass


def warnings_about(datasets: dict[str, DatasetFacts]) -> Iterator[str]:
    datasets = {data.plain_name if data.study else name: data for name, data in datasets.items()}
    for name, data in datasets.items():
        yield from (f"{name}: {text}." for text in data.warnings)
    for (first, one), (second, other) in combinations(datasets.items(), 2):
        if one.hash == other.hash or one.fingerprint == other.fingerprint:
            yield (
                f"{first} and {second} are the same {one.examples:,} examples under two names. "
                "Ranks and tests across data sets count them twice."
            )


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        inside = next(folder.glob(f"*/{MANIFEST}"), None)
        hint = f" Did you mean a folder in it, such as {inside.parent}?" if inside else ""
        problem = f"has no {MANIFEST}" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {problem}, so it is not a run folder.{hint}")
    values = read_json(path)
    if values.get("format") != FORMAT:
        raise InputError(f"{path} was not written by insdif.")
    if values.get("version") not in range(1, VERSION + 1):
        raise InputError(
            f"{path} has format version {values.get('version')}, and this insdif reads up to "
            f"version {VERSION}. Upgrade insdif."
        )
    try:
        return Manifest.model_validate(migrations.manifest(values))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        at = ".".join(map(str, error.errors()[0]["loc"])) if hasattr(error, "errors") else error
        raise DamagedManifestError(
            f"{path} is damaged at {at}. Run the experiment again."
        ) from error


def read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(File(path).text)
    except (ValueError, RecursionError) as error:
        raise DamagedManifestError(f"{path} is damaged ({error}). Run its config again.") from error
    return values if isinstance(values, dict) else {}
