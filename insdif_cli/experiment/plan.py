"""Everything about a run that is known, and checked, before any fitting."""

import platform
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from insdif_cli import __version__
from insdif_cli.arrays import checked_keep
from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.config.load import Config
from insdif_cli.experiment.config.schema import MAX_SEED, NAMING_DATASETS
from insdif_cli.experiment.data import ExperimentData, hash_of_file
from insdif_cli.experiment.machine import cpu_name
from insdif_cli.experiment.methods import imported, versions
from insdif_cli.experiment.methods.method import Method, code_of, methods_of
from insdif_cli.experiment.methods.user_code import UserCode
from insdif_cli.experiment.methods.versions import digest
from insdif_cli.experiment.origin import origin_of
from insdif_cli.experiment.outcome import Failure
from insdif_cli.experiment.storage.manifest import (
    VERSION,
    DatasetFacts,
    Manifest,
    OwnMetric,
    ResolvedConfig,
    TrialId,
)
from insdif_cli.experiment.storage.record import settings_of
from insdif_cli.experiment.storage.run import (
    STUDIES_FOLDER,
    Run,
    Splits,
    describe_split,
    read_record,
    read_run,
)
from insdif_cli.experiment.storage.trials import trial_key
from insdif_cli.experiment.studies.change import STUDIES, Change
from insdif_cli.experiment.workers.process import start_server
from insdif_cli.learners.registry import learner_class
from insdif_cli.metrics import own
from insdif_cli.metrics.definition import metric_named, stored_metrics
from insdif_cli.model import auto, embeddings

_TRIAL = "insdif_cli.experiment.trial"


class Plan:
    """A config's methods, its manifest with its splits, and the key of each trial.

    `prepare` makes one. The data is read only when it is needed, so a rerun of a finished
    experiment reads none and imports no learner, which would be most of its time.
    """

    manifest: Manifest  # with every method of the config
    split_texts: Splits

    def __init__(self, config: Config, folder: Path, only: Sequence[str] = ()) -> None:
        self.config = config
        self.folder = folder
        self.home = folder.parents[1] if config.is_study else folder  # where its trials lie
        self.data = ExperimentData(config)
        self.methods = methods_of(config)
        known = dict.fromkeys([*config.experiment.learners, *self.methods])
        for name in only:
            if name not in known:
                raise InputError(f"{config.name} has no learner {name!r}. {suggest(name, known)}")
        self.selected = [k for k, v in self.methods.items() if not only or {k, v.entry} & {*only}]
        self.named = set(self.selected if only else ())
        self.takes_recorded_rows = True
        self.has_read_data = False
        self.encoders: dict[str, embeddings.Source] = {}  # by the name that a method gives
        self.metrics = {name: metric_named(name) for name in stored_metrics()}
        self.fresh: set[str] = set()  # the fits of this command, which `force` does not repeat

    @classmethod
    def with_studies(cls, config: Config, folder: Path, only: Sequence[str] = ()) -> list[Self]:
        """Return the main comparison's plan, and then those of the studies that have work."""
        plans = [cls(config, folder, only)]
        for name, study in config.studies.items():
            known = {*study.experiment.learners, *methods_of(study)}
            if (chosen := [each for each in only if each in known]) or not only:
                plans.append(cls(study, folder / STUDIES_FOLDER / name, chosen))
                plans[-1].fresh = plans[0].fresh
        return plans

    def prepare(self) -> Self:
        """Take an earlier run's manifest if nothing has changed, or else check and describe all."""
        self.find_encoders()
        if not self._reuse_description():
            methods = self.check_methods()
            self.data.fetch()
            self._describe(methods)
        own_metrics, code = self.load_metrics()
        for name in {data.plain_name for data in self.manifest.datasets if data.share_unknown}:
            for each in own_metrics:
                own.check_takes(self.metrics[each], self.data.loaded[name].data.observed)
        run_by_metrics = [path for each in self.metrics.values() for path in own.files_of(each)]
        origin = origin_of(
            self.config,
            self.folder,
            self.methods.values(),
            code,
            run_by_metrics,
            self._inputs_here(),
        )
        context = {
            "origin": origin,
            "own_metrics": own_metrics,
            "studies": list(self.config.studies),
            "is_study": self.config.is_study,
        }
        self.manifest = self.manifest.model_copy(update=context)
        return self

    def load_metrics(self) -> tuple[dict[str, OwnMetric], list[UserCode]]:
        """Return what is recorded of the user's metrics, and their files. This runs those."""
        found = {}
        files = []
        for use in filter(own.is_own, self.config.experiment.named_metrics):
            try:
                file, version = code_of(use, self.config)
                metric = own.load(use, self.config.folder)
            except InputError as error:
                raise self.config.document.error(("metrics",), str(error)) from error
            self.metrics[own.short_name(use)] = metric
            found[own.short_name(use)] = OwnMetric(
                use=use, sign=metric.sign, needs_scores=metric.needs_scores, hash=version
            )
            files += [file] if file else []
        return found, files

    def _inputs_here(self) -> list[Path]:
        """Return the files that someone else would need, beside the code."""
        paths = self.data.input_files(with_catalog=False)
        for method in self.methods.values():
            for data in self.manifest.datasets if method.is_imported else ():
                for split in () if data.plain_name in (method.skip or ()) else range(data.n_splits):
                    paths += imported.files_of(method, self.config, data, split).paths.values()
        return [path for path in paths if path.is_file()]

    def find_encoders(self) -> None:
        """This may ask the hub for a model's revision."""
        for method in self.methods.values():
            if not method.encoder:
                continue
            try:
                self.encoders[method.encoder] = embeddings.find(method.encoder)
            except InputError as error:
                if method.name in self.selected:  # the others can be run without it
                    place = "learners", method.entry, "encoder"
                    raise self.config.document.error(place, str(error)) from error

    def start_server(self) -> None:
        start_server(name for each in self.methods.values() for name in each.forkable_libraries)

    def check_methods(self) -> list[Method]:
        """Return them with their defaults and hashes. This runs users' code, in other processes."""
        self.start_server()
        from insdif_cli.experiment.workers.scheduling import checked

        runnable = [method for method in self.methods.values() if not method.is_imported]
        findings = checked(runnable, self.config.experiment.timeout)
        methods = []
        for method in self.methods.values():
            found = findings.get(method.name, {})
            if isinstance(found, Failure):
                raise self._error_at(method, found)
            encoder = self.encoders.get(method.encoder or "")
            revision = encoder.revision if encoder else None
            method = method.model_copy(update=found | {"encoder_revision": revision})
            methods.append(method.model_copy(update={"hash": _hash_of(method)}))
        return methods

    def _reuse_description(self) -> bool:
        try:
            earlier = read_run(self.folder)
        except InputError:  # there is no earlier run, or it cannot be reused
            return False
        has_same_methods = [each.name for each in earlier.manifest.learners] == list(self.methods)
        inputs = self._inputs(earlier.splits, self.data.hashes_of_inputs())
        if not has_same_methods or earlier.manifest.inputs != inputs:
            return False
        self.manifest = earlier.manifest
        self.split_texts = earlier.splits
        return True

    def _describe(self, methods: list[Method]) -> None:
        hashes = self.data.hashes_of_inputs()  # before reading: an edit meanwhile must not match
        self._check_skips()
        self.has_read_data = True
        experiment = self.config.experiment
        datasets = [each.described() for each in self.data.loaded.values()]
        if experiment.study:
            datasets = [data.at_level(*level) for data in datasets for level in experiment.levels]
        self.split_texts = {
            data.name: list(map(describe_split, self.data.loaded[data.plain_name].splits))
            for data in datasets
        }
        own_versions = {"insdif": __version__, "python": platform.python_version()}
        self.manifest = Manifest(
            config=ResolvedConfig(**self.config.resolved()),
            datasets=datasets,
            learners=self._without_unasked(methods, datasets),
            versions=own_versions | versions.of_libraries(),
            cpu=cpu_name(),
            inputs=self._inputs(self.split_texts, hashes),
        )

    @cached_property
    def record(self) -> list[Run]:
        """The runs of the record that `like` names."""
        if self.config.is_bundled:
            return []
        return read_record(self.config.experiment.like, self.config.like_release)

    def _without_unasked(self, methods: list[Method], datasets: list[DatasetFacts]) -> list[Method]:
        """A baseline that only `like` brings runs on the record's data sets alone."""
        recorded = {data.hash for run in self.record for data in run.manifest.datasets}
        names = {data.plain_name for data in datasets}
        others = {data.plain_name for data in datasets if data.hash not in recorded}
        settings = {method.name: settings_of(method) for method in methods}
        sets_keep = self.config.experiment.study_sets_keep
        kept = []
        for method in methods:
            if key := self.config.unasked.get(method.entry):
                skip = others.union(method.skip or ())
                has_twin = key != method.entry and settings.get(key) == settings[method.name]
                lacks_keep = method.select and method.select.keep is None
                if skip >= names or has_twin or (lacks_keep and not sets_keep):
                    continue
                method = method.model_copy(update={"skip": sorted(skip) or None})
            kept.append(method)
        return kept

    def _check_skips(self) -> None:
        names = self.data.loaded.keys()
        for method in self.methods.values():
            if method.entry in self.config.unasked:
                continue
            for key in NAMING_DATASETS:
                place = "learners", method.entry, key
                skipped = getattr(method, key) or ()
                for name in skipped:
                    if name not in names:
                        problem = f"no data set {name!r}. {suggest(name, names)}"
                        raise self.config.document.error(place, problem)
                if key == "skip" and set(skipped) == set(names):
                    raise self.config.document.error(place, "it skips every data set.")

    @cached_property
    def keys(self) -> dict[TrialId, str]:
        """For each trial, the hash of all that its result depends on."""
        keys = {}
        for data in self.manifest.datasets:
            for split in range(data.n_splits):
                inputs = self._hash_of_split(data, split)
                for method in self.manifest.learners:
                    if data.plain_name in (method.skip or ()):
                        continue
                    place = data.name, split, method.name
                    fit = digest(inputs, method.hash, self._imported(method, data, split))
                    if method.is_auto:  # which reads the labels' names
                        fit = digest(fit, data.label_names_hash, data.label_list_hash)
                    if data.plain_name in (method.skip_tuning or ()):
                        fit = digest(fit, "untuned")
                    if select := self.method_at(place).select:
                        fit = digest(fit, select.keep)
                    keys[place] = trial_key(fit, method)
        return keys

    @cached_property
    def datasets(self) -> dict[str, DatasetFacts]:
        return {data.name: data for data in self.manifest.datasets}

    def method_at(self, place: TrialId) -> Method:
        """Return a trial's method, as it runs on that data set and at that level of a study."""
        data = self.datasets[place[0]]
        method = self.methods[place[2]].on(data.plain_name)
        if data.study and STUDIES[data.study].CHANGES_METHOD and method.select:
            return method.keeping(checked_keep(data.level))
        return method

    def ranking_key(self, place: TrialId) -> str:
        """Return the hash of all that a trial's selector sees, whichever learner follows it."""
        method = self.methods[place[2]].keeping(None)
        steps = method.model_dump(include={"select", "scale", "text"})
        # A learner that is told of its columns has feature steps of its own.
        has_own_steps = method.is_auto or (method.is_built_in and learner_class(method.use)._takes)
        learner = method.use if has_own_steps else None
        code = versions.of_own_code(_TRIAL), versions.of_libraries(), method.selector_versions
        inputs = self._hash_of_split(self.datasets[place[0]], place[1])
        return digest(inputs, steps, learner, self.encoders.get(method.encoder or ""), code)

    def _hash_of_split(self, data: DatasetFacts, split: int) -> str:
        of_data = data.hash, data.sparse, data.categories_hash, data.copy_rule
        return digest(of_data, self.split_texts[data.name][split], *self.draws_for(data, split))

    def draws_for(self, data: DatasetFacts, split: int) -> tuple[int, Change | None]:
        """Return the methods' seed on a split, and what a study changes there."""
        repeat = split if data.evaluation.repeats_seeds else 0
        seed = (self.manifest.config.seed + repeat) % (MAX_SEED + 1)
        if not data.study or STUDIES[data.study].CHANGES_METHOD:
            return seed, None
        if data.level is None or data.level == STUDIES[data.study].NEUTRAL:
            return seed, None
        entropy = int(digest(seed, data.hash, self.split_texts[data.name][split]), 16)
        return seed, Change(data.study, data.level, entropy)

    def _imported(self, method: Method, data: DatasetFacts, split: int) -> list[object]:
        """Return an imported method's files, with all that decides how their rows and columns
        match.
        """
        if not method.is_imported:
            return []
        files = imported.files_of(method, self.config, data, split).paths
        given = data.evaluation.path and hash_of_file(self.config.path(data.evaluation.path))
        hashes = [(kind, hash_of_file(path)) for kind, path in files.items()]
        return [hashes, data.label_names_hash, data.evaluation.kind, given, method.examples_in]

    def _inputs(self, splits: Splits, data_hashes: list[str | None]) -> str:
        methods = [(each.settings, each.versions, each.citation) for each in self.methods.values()]
        code = VERSION, versions.of_insdif(), versions.of_libraries()
        experiment = self.config.experiment
        # A key that is written can mean something else than the same one by default.
        protocols = [
            (
                experiment.evaluation_of(entry, has_times=True),
                experiment.states_evaluation_of(entry),
            )
            for entry in experiment.datasets
        ]
        config = self.config.resolved(), repr(protocols)
        return digest(config, methods, data_hashes, splits, code, self.encoders)

    def _error_at(self, method: Method, failure: Failure) -> InputError:
        """Point to the line of the parameter at fault, or else of the learner."""
        document = self.config.document
        entry = ("learners", method.entry)
        sections = (("params",), ("sweep",), ("tune", "grid"))
        places = [(*entry, *section, failure.key or "") for section in sections]
        place = next((at for at in places if at in document.lines), entry)
        return document.error(place, failure.message)


def _hash_of(method: Method) -> str:
    if method.is_imported:
        return versions.of_own_code(imported.__name__)
    modules = [_TRIAL]
    if method.is_built_in:
        learners = auto.LEARNERS if method.is_auto else [method.use]
        modules += (f"insdif_cli.learners.{name}" for name in learners)
    code = [versions.of_own_code(*modules), method.versions, versions.of_libraries()]
    if method.tune and not own.is_own(method.tune.metric):  # a user's is among its versions
        code.append(versions.of_own_code(metric_named(method.tune.metric).module))
    return digest(method.keeping(None).settings, code)  # a trial's key has its `keep`
