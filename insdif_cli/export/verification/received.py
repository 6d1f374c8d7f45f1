"""A package as a reviewer has it, and whether a rerun would be of the same data and splits."""

import re
import shlex
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, TypeAdapter, ValidationError

from insdif_cli.analysis.published import Paper, read_papers
from insdif_cli.errors import InputError, listing
from insdif_cli.experiment.config.strict_yaml import read_yaml
from insdif_cli.experiment.methods.versions import digest, of_libraries
from insdif_cli.experiment.plan import Plan
from insdif_cli.export.package.package import FOLDER, VERSION
from insdif_cli.export.package.sources import ASK
from insdif_cli.export.package.splits import SplitFiles
from insdif_cli.files import sha256_of, unescape_formula


class Description(BaseModel):
    version: int
    insdif: str
    runs: list[str]  # configs, and records
    splits: list[str] | None = None  # a hash of each data set's


class Received:
    def __init__(self, export: Path) -> None:
        self.export = export
        self.folder = export / FOLDER
        if not (self.folder / "config.yaml").is_file():
            raise InputError(
                f"{export} has no {FOLDER}/config.yaml. Name the folder that `--export` wrote."
            )
        self.description = self._description()
        self._sources = self._read("data.yaml", list[dict[str, Any]])

    @property
    def has_trials(self) -> bool:
        return self.description.version > 1

    @cached_property
    def trials(self) -> pd.DataFrame:
        path = self.folder / "trials.csv"
        texts = ["dataset", "learner", "tuned"]
        try:
            trials = pd.read_csv(path, dtype=str, keep_default_na=False)
            numbers = trials.drop(columns=texts).replace("", "nan").astype(float)
            counts = trials[["part", "split"]].astype(int)
            names = trials[texts].map(unescape_formula)
        except (OSError, ValueError, KeyError) as error:
            raise InputError(f"{path} is missing or damaged ({error}).") from error
        return numbers.assign(**counts, **names)

    @cached_property
    def papers(self) -> list[Paper]:
        """Only once the runs are prepared, since it may name a metric of the authors'."""
        return read_papers([self.folder / "published.yaml"])

    def check_is_whole(self) -> None:
        files = [each["file"] for each in self._sources if each.get("source") == ASK]
        hashed = {each.get("file") for each in self._sources if each.get("sha256")}
        if absent := [n for n in files if n in hashed and not (self.folder / n).exists()]:
            raise InputError(
                f"The package lacks files that only its authors have: {listing(absent, 20)}. Put "
                f"them under {self.folder}."
            )

    def obstacles(self, plans: list[Plan]) -> Iterator[str]:
        """Yield how the data or the splits differ from the authors', so that no figure compares."""
        known = [pair for paper in self.papers for pair in paper.fingerprints.items()]
        files = SplitFiles()
        other_splits = []
        for plan in plans:
            for data in plan.manifest.datasets:
                if data.name in dict(known) and (data.name, data.fingerprint) not in known:
                    yield f"The data of {data.plain_name} differ from the authors'."
                splits = plan.split_texts[data.name]
                files.add(data, splits)
                if digest(splits) not in (self.description.splits or [digest(splits)]):
                    other_splits.append(data.plain_name)
        if other_splits:
            yield f"The splits of {listing(dict.fromkeys(other_splits))} differ from the authors'."
            return
        for name, text in files.texts():
            path = self.folder / name
            if not path.is_file() or path.read_text("utf-8-sig").split() != text.split():
                yield f"The splits that the config makes differ from those in {name}."

    def likely_causes(self, plans: Iterable[Plan]) -> Iterator[str]:
        """Yield what else differs from the authors' machine, and may have moved a figure."""
        revisions = {each.revision for plan in plans for each in plan.encoders.values()}
        for source in self._sources:
            path = self.folder / source.get("file", "")
            is_given = source.get("source") == ASK and source["sha256"] and path.is_file()
            if is_given and sha256_of(path) != source["sha256"]:
                yield f"The data file {source['file']} is not byte for byte the authors'."
            if "encoder" in source and source["revision"] not in revisions:
                yield f"{source['encoder']} is not at the authors' revision, {source['revision']}."
        pins = dict(re.findall(r"^(\S+)==(\S+)", self._text("requirements.txt"), re.MULTILINE))
        for name, version in of_libraries().items():
            if pins.get(name, version) != version:
                yield f"The authors had {name} {pins[name]}, and this is {version}."

    def _description(self) -> Description:
        if (self.folder / "package.yaml").exists():
            description: Description = self._read("package.yaml", Description)
            if description.version > VERSION:
                raise InputError(f"{self.folder} is from a newer release. Upgrade insdif.")
            return description
        # Version 1 has its runs only in the README's command, where `again-2` is config-2.yaml's.
        readme = self._text("README.md")
        release = re.search(r"Install insdif (\S+)", readme)
        command = re.search(r"insdif compare (.*) --published", readme)
        if not (release and command):
            raise InputError(f"{self.folder} has no package.yaml, so it is not whole.")
        runs = [
            re.sub(r"^again(-\d+)?$", r"config\1.yaml", each) for each in shlex.split(command[1])
        ]
        return Description(version=1, insdif=release[1], runs=runs)

    def _read(self, name: str, kind: Any) -> Any:
        try:
            return TypeAdapter(kind).validate_python(read_yaml(self.folder / name).value)
        except ValidationError as error:
            raise InputError(f"{self.folder / name} is not as insdif wrote it.") from error

    def _text(self, name: str) -> str:
        path = self.folder / name
        return path.read_text("utf-8", "replace") if path.is_file() else ""
