"""A config's data sets, each with the splits that its `evaluation` asks for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Split
from insdif_cli.datasets.catalog import download
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.catalog.fingerprints import is_in_catalog
from insdif_cli.datasets.copies.finding import CopyRule, Repeats, kept_together, n_with_a_copy
from insdif_cli.datasets.dataset import Dataset, Examples
from insdif_cli.datasets.hashing import content_hash, fingerprint
from insdif_cli.datasets.load import files_of
from insdif_cli.datasets.splits import holdouts, k_folds, time_folds
from insdif_cli.errors import InputError
from insdif_cli.experiment import split_file
from insdif_cli.experiment.config.load import Config, load_entry, locate
from insdif_cli.experiment.config.schema import DatasetEntry, Resampling
from insdif_cli.experiment.methods.versions import digest
from insdif_cli.experiment.storage.manifest import DatasetFacts
from insdif_cli.files import sha256_of
from insdif_cli.permissions import umask_for

_MAX_ROWS = 500_000_000


@dataclass(frozen=True, eq=False)
class SplitData:
    """One data set, with its splits."""

    data: Dataset
    source: str | None  # its name in the catalog
    evaluation: Resampling
    seed: int
    given: Path | None  # the file that lists its splits

    @cached_property
    def hash(self) -> str:
        return content_hash(self.data)

    @cached_property
    def copy_rule(self) -> CopyRule:
        """The catalog's sets are split as the field splits them, so that results compare."""
        if self.evaluation.keep_copies_together is None:
            return "catalog" if is_in_catalog(self.data) else "all"
        return "all" if self.evaluation.keep_copies_together else "none"

    @cached_property
    def _repeats(self) -> Repeats:
        return Repeats.among(self.data.inputs)

    @cached_property
    def _examples_to_split(self) -> Examples:
        if self.copy_rule == "all" and self.evaluation.is_drawn:
            return kept_together(self.data.examples, self._repeats.copies)
        return self.data.examples

    @cached_property
    def listed_splits(self) -> list[Split]:
        """The test rows of given splits are in their file's order, and all others are sorted."""
        how = self.evaluation
        count = self.data.n_examples
        if self.given:
            return split_file.read(self.given, self.data.name, count)
        if count * how.n_splits > _MAX_ROWS:
            raise InputError(
                f"{how.n_splits:,} splits of {count:,} examples are above the limit of "
                f"{_MAX_ROWS:,} in all. Use fewer folds or repeats."
            )
        examples = self._examples_to_split
        if how.kind == "time":
            return time_folds(how.folds)(examples)
        if how.kind == "holdout":
            return holdouts(how.test_share, self.seed, how.repeats, how.stratified)(examples)
        if how.kind == "cross-validation":
            return k_folds(how.folds, self.seed, how.repeats, how.stratified)(examples)
        if self.data.n_train is None:
            raise InputError("it has no train/test split. Give test_path, or use cross-validation.")
        return [Split(np.arange(self.data.n_train, count), count)] * how.repeats

    @cached_property
    def splits(self) -> list[Split]:
        """The test rows are sorted, so that a split is the same however a file lists it."""
        return [split._replace(test=np.sort(split.test)) for split in self.listed_splits]

    def check_splits(self) -> None:
        known = self.data.n_with_candidates
        if any(known is not None and split.train.max() >= known for split in self.splits):
            raise InputError(
                "only its training part has candidate labels, so these splits would train on the "
                "truth. Use `evaluation: {kind: train-test}`."
            )

    def described(self) -> DatasetFacts:
        data = self.data
        n_train = data.n_train if self.evaluation.kind == "train-test" else None
        return DatasetFacts(
            name=data.name,
            examples=data.n_examples,
            features=data.schema.width,
            labels=len(data.label_names),
            cardinality=data.sparse_labels.nnz / data.n_examples,
            sparse=sparse.issparse(data.values),
            hash=self.hash,
            fingerprint=fingerprint(data, n_train),
            notes=list(data.notes),
            source=self.source,
            warnings=[*data.warnings, *self._leaks()],
            label_sets=data.n_label_sets,
            label_names_hash=digest(data.label_names),
            categories_hash=_categories_hash(data),
            evaluation=self.evaluation,
            n_splits=len(self.splits),
            train_on=data.train_on,
            share_unknown=None if data.observed is None else 1 - data.observed.mean(),
            label_list_hash=digest(data.label_list) if data.label_list else None,
            copy_rule=self.copy_rule,
            n_with_a_copy=n_with_a_copy(self._examples_to_split.copies),
            share_trained_on=self._repeats.share_trained_on(self.splits),
        )

    def _leaks(self) -> Iterator[str]:
        """Yield what splits that the config asks for let through from test rows to training."""
        times = self.data.times
        groups = self.data.groups
        splits = self.splits
        if times is not None and any(times[s.train].max() > times[s.test].min() for s in splits):
            yield "these splits train on rows that are newer than their test rows. Use `kind: time`"
        if groups is not None and any(
            np.isin(groups[s.test], groups[s.train]).any() for s in splits
        ):
            yield "these splits put some groups in both the training rows and the test rows"


class ExperimentData:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._entries = config.experiment.datasets

    def fetch(self) -> None:
        """Download the catalog's files that are not at hand."""
        for entry in self._entries:
            if entry.path in CATALOG:
                download.fetch(CATALOG[entry.path])

    @cached_property
    def loaded(self) -> dict[str, SplitData]:
        """By name. They are read and split on first use."""
        found = {}
        for index, entry in enumerate(self._entries):
            each = self._load(entry)
            name = each.data.name
            try:
                if name in found:
                    raise InputError(f"two data sets are called {name!r}. Give one a `name`.")
                each.check_splits()  # now, so that an error can point to its line
            except InputError as error:
                raise self._config.document.error(
                    ("datasets", index), f"{name}: {error}"
                ) from error
            found[name] = each
        return found

    def _load(self, entry: DatasetEntry) -> SplitData:
        experiment = self._config.experiment
        finds_times = not experiment.states_evaluation_of(entry)
        data = load_entry(entry, self._config.folder, finds_times)
        evaluation = experiment.evaluation_of(entry, has_times=data.times is not None)
        given = self._config.path(evaluation.path) if evaluation.path else None
        source = entry.path if entry.path in CATALOG else None
        return SplitData(data, source, evaluation, experiment.seed, given)

    def input_files(self, with_catalog: bool = True) -> list[Path]:
        """Return the files of the data sets, of their lists of labels and of given splits."""
        found = []
        for entry in self._entries:
            if entry.path and (with_catalog or entry.path not in CATALOG):
                found += files_of(*locate(entry, self._config.folder))
            named = self._config.experiment.evaluation_of(entry).path, entry.label_list
            found += (self._config.path(each) for each in named if each)
        return found

    def umask(self) -> int:
        """Return the permission bits that nothing made from its files may have."""
        bits = umask_for(self.input_files())
        for entry in self._entries:
            if isinstance(entry.features, Dataset):
                bits |= entry.features.umask
        return bits

    def hashes_of_inputs(self) -> list[str | None]:
        """A file is hashed as it lies on the disk, so it need not be read."""
        hashes = list(map(hash_of_file, self.input_files()))
        for entry in self._entries:
            if entry.path is None:
                each = self.loaded[entry.name or ""]
                data = each.data
                contents = each.hash, data.n_train, type(data.values).__name__
                hashes.append(
                    digest(
                        *contents,
                        data.label_names,
                        data.schema.columns,
                        data.train_on,
                        data.label_list,
                    )
                )
        return hashes


def hash_of_file(path: Path) -> str | None:
    with suppress(OSError):  # loading it says what is wrong
        return sha256_of(path)
    return None


def _categories_hash(data: Dataset) -> str | None:
    """A model drops the categories that it has not seen, but not columns that came encoded."""
    sizes = [len(column.categories or ()) for column in data.schema.columns or ()]
    return digest(sizes) if any(sizes) else None
