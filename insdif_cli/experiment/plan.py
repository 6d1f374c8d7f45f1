"""Everything about a run that is known, and checked, before any fitting."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from insdif_cli import __version__
from insdif_cli.arrays import Split
from insdif_cli.datasets.catalog.download import fetch
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.hashing import content_hash, fingerprint
from insdif_cli.datasets.load import files_of
from insdif_cli.datasets.warnings import many_copies
from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.config.load import Config, load_entry, locate
from insdif_cli.experiment.config.schema import MAX_SEED, DatasetEntry
from insdif_cli.experiment.machine import cpu_name
from insdif_cli.experiment.methods import imported, versions
from insdif_cli.experiment.methods.method import Method, methods_of
from insdif_cli.experiment.methods.versions import digest
from insdif_cli.experiment.outcome import Failure
from insdif_cli.experiment.splits import leaks, make_splits
from insdif_cli.experiment.storage.manifest import (
    VERSION,
    DatasetRecord,
    Manifest,
    RecordedConfig,
    TrialId,
)
from insdif_cli.experiment.storage.run import Splits, describe_split, read_run
from insdif_cli.experiment.storage.trials import trial_key
from insdif_cli.experiment.studies.change import STUDIES, Change
from insdif_cli.experiment.workers.process import start_server
from insdif_cli.files import sha256_of
from insdif_cli.metrics.definition import metric_named
from insdif_cli.model import auto, embeddings


class Plan:
    """Each part is worked out on first use. A rerun of a finished experiment then reads no data
    and imports no learner, which would be most of its time."""

    def __init__(self, config: Config, folder: Path, only: Sequence[str] = ()) -> None:
        self.config, self.folder = config, folder
        self.methods = methods_of(config)
        known = dict.fromkeys([*config.experiment.learners, *self.methods])
        for name in only:
            if name not in known:
                raise InputError(f"{config.name} has no learner {name!r}. {suggest(name, known)}")
        self.selected = [k for k, v in self.methods.items() if not only or {k, v.entry} & {*only}]

    @cached_property
    def checked_methods(self) -> list[Method]:
        """With their defaults and hashes."""
        start_server()
        from insdif_cli.experiment.workers.scheduling import checked

        runnable = [method for method in self.methods.values() if not method.is_imported]
        findings = checked(runnable, self.config.experiment.timeout)
        methods = []
        for method in self.methods.values():
            if isinstance(found := findings.get(method.name, {}), Failure):
                raise self._error_at(method, found)
            encoder = self.encoders.get(method.encoder or "")
            revision = encoder.revision if encoder else None
            method = method.model_copy(update=found | {"encoder_revision": revision})
            methods.append(method.model_copy(update={"hash": _hash_of(method)}))
        return methods

    @cached_property
    def encoders(self) -> dict[str, embeddings.Source]:
        """By the name that a method gives."""
        found: dict[str, embeddings.Source] = {}
        for method in self.methods.values():
            try:
                found |= {method.encoder: embeddings.find(method.encoder)} if method.encoder else {}
            except InputError as error:
                if method.name in self.selected:  # the others can be run without it
                    place = "learners", method.entry, "encoder"
                    raise self.config.document.error(place, str(error)) from error
        return found

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        datasets = {}
        for index, entry in enumerate(self.config.experiment.datasets):
            data = load_entry(entry, self.config.folder)
            if data.name in datasets:
                problem = f"two data sets are called {data.name!r}. Give one a `name`."
                raise self.config.document.error(("datasets", index), problem)
            datasets[data.name] = data
        for method in self.methods.values():
            place = "learners", method.entry, "skip"
            for name in (each for each in method.skip or () if each not in datasets):
                raise self.config.document.error(
                    place, f"no data set {name!r}. {suggest(name, datasets)}"
                )
            if set(method.skip or ()) == set(datasets):
                raise self.config.document.error(place, "it skips every data set.")
        return datasets

    @cached_property
    def content_hashes(self) -> dict[str, str]:
        return {name: content_hash(data) for name, data in self.datasets.items()}

    @cached_property
    def splits(self) -> dict[str, list[Split]]:
        """The test rows are sorted, so that a split is the same however a file lists it."""
        return {
            name: [split._replace(test=np.sort(split.test)) for split in listed]
            for name, listed in self.listed_splits.items()
        }

    @cached_property
    def listed_splits(self) -> dict[str, list[Split]]:
        experiment, splits = self.config.experiment, {}
        for index, (name, data) in enumerate(self.datasets.items()):
            evaluation = experiment.evaluation_of(experiment.datasets[index])
            given = self.config.path(evaluation.path) if evaluation.path else None
            try:
                splits[name] = make_splits(data, evaluation, experiment.seed, given)
            except InputError as error:
                raise self.config.document.error(("datasets", index), f"{name}: {error}") from error
        return splits

    @cached_property
    def description(self) -> tuple[Manifest, Splits]:
        """The manifest, with every method of the config, and the splits."""
        with suppress(InputError):  # no earlier run, or one that cannot be reused
            earlier = read_run(self.folder)
            names = [method.name for method in earlier.manifest.learners]
            inputs = self._inputs(earlier.splits, self._data_hashes())
            if earlier.manifest.inputs == inputs and names == list(self.methods):
                return earlier.manifest, earlier.splits

        methods = self.checked_methods
        for entry in self.config.experiment.datasets:
            if entry.path in CATALOG:
                fetch(CATALOG[entry.path])
        hashes = self._data_hashes()  # before reading: an edit meanwhile must not match
        experiment = self.config.experiment
        records = list(map(self._described, experiment.datasets, self.datasets.values()))
        if experiment.study:
            records = [data.at_level(*level) for data in records for level in experiment.levels]
        splits = {d.name: list(map(describe_split, self.splits[d.plain_name])) for d in records}
        own_versions = {"insdif": __version__, "python": platform.python_version()}
        manifest = Manifest(
            config=RecordedConfig(**self.config.resolved()),
            datasets=records,
            learners=methods,
            versions=own_versions | versions.of_libraries(),
            cpu=cpu_name(),
            inputs=self._inputs(splits, hashes),
        )
        return manifest, splits

    @cached_property
    def keys(self) -> dict[TrialId, str]:
        """For each trial, the hash of all that its result depends on."""
        (manifest, splits), keys = self.description, {}
        for data in manifest.datasets:
            for split, rows in enumerate(splits[data.name]):
                seed, change = self.draws_for(data, split)
                inputs = digest(data.hash, data.sparse, data.categories_hash, rows, seed, change)
                for method in manifest.learners:
                    if data.plain_name not in (method.skip or ()):
                        fit = digest(inputs, method.hash, self._imported(method, data, split))
                        keys[data.name, split, method.name] = trial_key(fit, method.threshold)
        return keys

    def draws_for(self, data: DatasetRecord, split: int) -> tuple[int, Change | None]:
        """Return the methods' seed on a split, and what a study changes there."""
        manifest, splits = self.description
        repeat = split if data.evaluation.repeats_seeds else 0
        seed = (manifest.config.seed + repeat) % (MAX_SEED + 1)
        if not data.study or data.level is None or data.level == STUDIES[data.study].NEUTRAL:
            return seed, None
        entropy = int(digest(seed, data.hash, splits[data.name][split]), 16)
        return seed, Change(data.study, data.level, entropy)

    def _imported(self, method: Method, data: DatasetRecord, split: int) -> list[object]:
        """Return an imported method's files, with all that decides how their rows and columns
        match.
        """
        if not method.is_imported:
            return []
        files = imported.files_of(method, self.config, data, split).paths
        given = data.evaluation.path and _file_hash(self.config.path(data.evaluation.path))
        hashes = [(kind, _file_hash(path)) for kind, path in files.items()]
        return [hashes, data.label_names_hash, data.evaluation.kind, given, method.examples_in]

    @property
    def input_files(self) -> list[Path]:
        """The files of its data sets and of given splits."""
        experiment, found = self.config.experiment, []
        for entry in experiment.datasets:
            found += files_of(*locate(entry, self.config.folder)) if entry.path else []
            if given := experiment.evaluation_of(entry).path:
                found.append(self.config.path(given))
        return found

    def _data_hashes(self) -> list[str | None]:
        hashes = list(map(_file_hash, self.input_files))
        for index, entry in enumerate(self.config.experiment.datasets):
            if entry.path is None:
                data = list(self.datasets.values())[index]
                contents = self.content_hashes[data.name], data.n_train, type(data.values).__name__
                hashes.append(digest(*contents, data.label_names, data.schema.columns))
        return hashes

    def _inputs(self, splits: Splits, data_hashes: list[str | None]) -> str:
        methods = [(method.settings, method.versions) for method in self.methods.values()]
        code = VERSION, versions.of_insdif(), versions.of_libraries()
        experiment = self.config.experiment
        config = (
            self.config.resolved(),
            [experiment.evaluation_of(e).kind for e in experiment.datasets],
        )
        return digest(config, methods, data_hashes, splits, code, self.encoders)

    def _described(self, entry: DatasetEntry, data: Dataset) -> DatasetRecord:
        evaluation = self.config.experiment.evaluation_of(entry)
        warnings = [*data.warnings, *leaks(data, self.splits[data.name])]
        if entry.path not in CATALOG:  # whose sets are used as the field uses them
            warnings += many_copies(data)
        return DatasetRecord(
            name=data.name,
            examples=data.n_examples,
            features=data.schema.width,
            labels=len(data.label_names),
            cardinality=data.sparse_labels.nnz / data.n_examples,
            sparse=sparse.issparse(data.values),
            hash=self.content_hashes[data.name],
            fingerprint=fingerprint(
                data, data.n_train if evaluation.kind == "train-test" else None
            ),
            notes=list(data.notes),
            source=entry.path if entry.path in CATALOG else None,
            warnings=warnings,
            label_sets=data.n_label_sets,
            label_names_hash=digest(data.label_names),
            categories_hash=_categories_hash(data),
            evaluation=evaluation,
            n_splits=len(self.splits[data.name]),
        )

    def _error_at(self, method: Method, failure: Failure) -> InputError:
        """Point to the line of the parameter at fault, or else of the learner."""
        document, entry = self.config.document, ("learners", method.entry)
        sections = (("params",), ("sweep",), ("tune", "grid"))
        places = [(*entry, *section, failure.key or "") for section in sections]
        place = next((at for at in places if at in document.lines), entry)
        return document.error(place, failure.message)


def _categories_hash(data: Dataset) -> str | None:
    """A model drops the categories that it has not seen, but not columns that came encoded."""
    sizes = [len(column.categories or ()) for column in data.schema.columns or ()]
    return digest(sizes) if any(sizes) else None


def _file_hash(path: Path) -> str | None:
    with suppress(OSError):  # loading it says what is wrong
        return sha256_of(path)
    return None


def _hash_of(method: Method) -> str:
    if method.is_imported:
        return versions.of_own_code(imported.__name__)
    modules = ["insdif_cli.experiment.trial"]
    if method.is_built_in:
        learners = auto.LEARNERS if method.is_auto else [method.use]
        modules += (f"insdif_cli.learners.{name}" for name in learners)
    code = [versions.of_own_code(*modules), method.versions, versions.of_libraries()]
    if method.tune:
        code.append(versions.of_own_code(metric_named(method.tune.metric).module))
    return digest(method.settings, code)
