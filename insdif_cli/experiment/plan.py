"""Everything about a run that is known, and checked, before any fitting."""

import platform
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli import __version__
from insdif_cli.arrays import Indices
from insdif_cli.datasets.catalog import CATALOG
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.download import OnProgress, fetch
from insdif_cli.datasets.hashing import content_hash, fingerprint
from insdif_cli.datasets.load import files_of, load
from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment import record
from insdif_cli.experiment.config import Config
from insdif_cli.experiment.methods import Method, code_hash, digest, library_versions, methods_of
from insdif_cli.files import sha256_of


class Plan:
    """Each part is worked out on first use. A rerun of a finished experiment then reads no data
    and imports no learner, which would be most of its time."""

    def __init__(
        self,
        config: Config,
        folder: Path,
        only: Sequence[str] = (),
        on_download: OnProgress | None = None,
    ) -> None:
        self.config, self.folder, self._on_download = config, folder, on_download
        self.methods = {method.name: method for method in methods_of(config)}
        known = dict.fromkeys([*config.experiment.learners, *self.methods])
        for name in only:
            if name not in known:
                raise InputError(f"{config.name} has no learner {name!r}. {suggest(name, known)}")
        self.selected = [
            name
            for name, method in self.methods.items()
            if not only or {name, method.entry} & {*only}
        ]

    @cached_property
    def learners(self) -> list[record.LearnerRecord]:
        from insdif_cli.experiment.estimators import check

        records = []
        for method in self.methods.values():
            try:
                records.append(_learner_record(method, check(method)))
            except InputError as error:
                raise self._error_at(method, str(error)) from error
        return records

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        datasets = {}
        for index, entry in enumerate(self.config.experiment.datasets):
            data = load(*self.config.locate(entry), entry.read_options(), self._on_download)
            name = entry.name or data.name
            if name in datasets:
                problem = f"two data sets are called {name!r}. Give one a `name`."
                raise self.config.document.error(("datasets", index), problem)
            datasets[name] = data
        return datasets

    @cached_property
    def test_rows(self) -> dict[str, list[Indices]]:
        from insdif_cli.experiment.splits import make_splits

        experiment, splits = self.config.experiment, {}
        for index, (name, data) in enumerate(self.datasets.items()):
            try:
                splits[name] = make_splits(data, experiment.evaluation, experiment.seed)
            except InputError as error:
                raise self.config.document.error(("datasets", index), f"{name}: {error}") from error
        return splits

    @cached_property
    def description(self) -> tuple[record.Manifest, record.Splits]:
        """The manifest, with every column of the config, and the splits."""
        with suppress(InputError):  # no earlier run, or one that cannot be reused
            earlier = record.read_run(self.folder)
            names = [learner.name for learner in earlier.manifest.learners]
            inputs = self._inputs(earlier.splits, self._file_hashes())
            if earlier.manifest.inputs == inputs and names == list(self.methods):
                return earlier.manifest, earlier.splits

        learners = self.learners
        for entry in self.config.experiment.datasets:
            if entry.path in CATALOG:
                fetch(CATALOG[entry.path], self._on_download)
        files = self._file_hashes()  # before reading: an edit meanwhile must not match
        splits = {name: list(map(record.as_ranges, rows)) for name, rows in self.test_rows.items()}
        versions = {"insdif": __version__, "python": platform.python_version()}
        manifest = record.Manifest(
            config=record.Settings(**self.config.resolved()),
            datasets=[self._dataset_record(*item) for item in self.datasets.items()],
            learners=learners,
            versions=versions | library_versions(),
            cpu=cpu_name(),
            inputs=self._inputs(splits, files),
        )
        return manifest, splits

    @cached_property
    def keys(self) -> dict[record.Place, str]:
        """For each trial, the hash of all that its result depends on."""
        (manifest, splits), keys = self.description, {}
        for data in manifest.datasets:
            for split, rows in enumerate(splits[data.name]):
                inputs = digest(data.hash, data.sparse, rows, manifest.config.seed)
                for learner in manifest.learners:
                    keys[data.name, split, learner.name] = digest(inputs, learner.hash)
        return keys

    def _file_hashes(self) -> list[str]:
        hashes = []
        for entry in self.config.experiment.datasets:
            for path in files_of(*self.config.locate(entry)):
                with suppress(OSError):  # loading it says what is wrong
                    hashes.append(sha256_of(path))
        return hashes

    def _inputs(self, splits: record.Splits, files: list[str]) -> str:
        users_code = [method.version for method in self.methods.values()]
        code = code_hash(("**/*.py",)), library_versions(), users_code
        return digest(self.config.resolved(), files, splits, code)

    def _dataset_record(self, name: str, data: Dataset) -> record.DatasetRecord:
        uses_split = self.config.experiment.evaluation.kind == "train-test"
        return record.DatasetRecord(
            name=name,
            examples=len(data.labels),
            features=data.schema.width,
            labels=len(data.label_names),
            cardinality=float(np.mean(data.labels.sum(axis=1))),
            sparse=sparse.issparse(data.features),
            hash=content_hash(data),
            fingerprint=fingerprint(data, data.n_train if uses_split else None),
            notes=list(data.notes),
        )

    def _error_at(self, method: Method, problem: str) -> InputError:
        """Point to the line of the parameter that the problem names, or else of the learner."""
        document, entry = self.config.document, ("learners", method.entry)
        named = re.search(r"(?:parameter '|'s |The ')(\w+)", problem)
        sections = (("params",), ("sweep",), ("tune", "grid"))
        places = [(*entry, *section, named[1]) for section in sections] if named else []
        return document.error(next((at for at in places if at in document.lines), entry), problem)


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or platform.machine()


def _learner_record(method: Method, params: dict[str, Any]) -> record.LearnerRecord:
    settings: dict[str, Any] = {
        "use": method.use,
        "params": dict(sorted(params.items())),
        "scale": method.scale,
        "one_vs_rest": method.one_vs_rest,
        "tune": method.tune.model_dump() if method.tune else None,
    }
    code = method.version, code_hash(), library_versions()
    return record.LearnerRecord(
        name=method.name,
        entry=method.entry,
        swept=method.swept,
        hash=digest(settings, code),
        **settings,
    )
