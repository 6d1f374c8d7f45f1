"""A method in an experiment, from the config to the report."""

import sys
from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field

from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.config.load import Config
from insdif_cli.experiment.config.schema import LearnerEntry, Role
from insdif_cli.experiment.methods import bibtex, versions
from insdif_cli.experiment.methods.imports import imports_of
from insdif_cli.experiment.methods.user_code import UserCode
from insdif_cli.learners.registry import LEARNERS
from insdif_cli.metrics.own import is_own
from insdif_cli.model.settings import (
    AUTO,
    MethodSettings,
    combinations,
    is_nested,
    learner_fields,
    plain,
)


class Method(MethodSettings, frozen=True):
    name: str
    entry: str  # the config's key, which a sweep's methods share
    swept: dict[str, Any] = {}
    skip: list[str] | None = None  # the data sets that it does not run on
    skip_tuning: list[str] | None = None  # and those that it runs on untuned
    scores: str | None = None  # these two: where outputs that were made elsewhere lie
    predictions: str | None = None
    examples_in: str | None = None  # of those files
    title: str | None = None
    latex_title: str | None = None
    role: Role | None = None
    description: str | None = None  # what follows its title in a paper's sentence
    cite: str | None = None
    citation: str | None = None  # the BibTeX entry in that file
    # Known once it has been checked:
    lineage: list[str] = []  # a user's class, and then its bases
    defaults: dict[str, Any] = {}  # of a user's class, where the config sets no value
    selector_defaults: dict[str, Any] = {}
    caveat: str = ""
    tag: str = ""
    encoder_revision: str | None = None
    hash: str = ""  # of its settings and its code
    # Needed to run it, and so not in a manifest:
    files: dict[str, UserCode] = Field(default={}, exclude=True)  # by the `use` that names one
    versions: dict[str, str] = Field(default={}, exclude=True)  # of all code that is not its own
    selector_versions: dict[str, str] = Field(default={}, exclude=True)  # those of `select`
    forkable_libraries: list[str] = Field(default=[], exclude=True)

    def on(self, dataset: str) -> Self:
        """Return it as it runs on a data set, which is named without a study's level."""
        is_untuned = dataset in (self.skip_tuning or ())
        return self.model_copy(update={"tune": None}) if is_untuned else self

    @property
    def is_external(self) -> bool:
        """Whether it runs code other than one built-in learner's."""
        return bool(self.versions)

    @property
    def is_imported(self) -> bool:
        return bool(self.scores or self.predictions)

    @property
    def modules(self) -> dict[str, str]:
        """The versions of those that `use` names."""
        named = (use for use in self.versions if ":" in use and use not in self.files)
        return {use.rpartition(":")[0]: self.versions[use] for use in named}

    @property
    def is_by_chance(self) -> bool:
        """Whether it ignores the features or picks them at random, so that a win says little."""
        return self.use == "prior" or bool(self.select and self.select.name == "random")

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides its trials, besides code. Most thresholds are applied afterwards."""
        values = self.model_dump(include={"use", "scale", "one_vs_rest", "tune"})
        optional = "text", "encoder", "encoder_revision", "calibrate", "raw_text"
        values |= {name: getattr(self, name) for name in optional if getattr(self, name)}
        values |= self.model_dump(include={"select"}, exclude_none=True)
        values |= {"threshold": self.decision} if self.tunes_its_sets or self.precision else {}
        return values | {"params": dict(sorted(self.params.items()))}


def methods_of(config: Config) -> dict[str, Method]:
    """Return one for each entry, or for each value of a sweep.

    This reads a user's file, but runs nothing.
    """
    methods: dict[str, Method] = {}
    for key, entry in config.experiment.learners.items():
        citation = _citation(key, entry, config)
        try:
            whole = _method(key, entry, config).model_copy(update={"citation": citation})
            for swept in combinations(entry.sweep or {}):
                name = name_with(key, swept)
                if name in methods:
                    raise InputError(f"the method {name} would appear twice.")
                changes = {"name": name, "params": whole.params | swept, "swept": swept}
                methods[name] = whole.model_copy(update=changes)
        except InputError as error:
            raise config.document.error(("learners", key), str(error)) from error
    return methods


def _citation(key: str, entry: LearnerEntry, config: Config) -> str | None:
    try:
        return bibtex.entry_in(config.path(entry.cite)) if entry.cite else None
    except InputError as error:
        raise config.document.error(("learners", key, "cite"), str(error)) from error


def name_with(key: str, values: dict[str, Any]) -> str:
    listed = ",".join(f"{name}={plain(value)}" for name, value in values.items())
    return f"{key}({listed})" if values else key


def _method(key: str, entry: LearnerEntry, config: Config) -> Method:
    if entry.scores or entry.predictions:
        return Method.model_validate(
            dict(entry) | {"name": key, "entry": key, "use": "imported", "scale": "none"}
        )
    fields = learner_fields(key if entry.use is None else entry.use, entry.params)
    use = fields["use"]
    given = fields["given"]
    inner = list(_inner_code([fields["params"], entry.sweep, entry.tune and entry.tune.grid]))
    if entry.tune and is_own(entry.tune.metric):
        inner.append(entry.tune.metric)
    is_built_in = given is None and use in (AUTO, *LEARNERS)
    outer = [] if is_built_in else [use if given is None else given]
    files, found = _versions([*outer, *inner], config)
    if select := entry.select:
        codes = [*([] if select.is_built_in else [select.use]), *_inner_code(select.params)]
        more_files, fields["selector_versions"] = _versions(codes, config)
        files |= more_files
        found |= fields["selector_versions"]
    fields |= {"scale": entry.scale or config.experiment.written_scale}
    if entry.encoder and config.path(entry.encoder).is_dir():
        fields["encoder"] = str(config.path(entry.encoder).resolve())
    fields |= {"versions": found, "files": files}
    method = Method.model_validate(dict(entry) | fields | {"name": key, "entry": key})
    return method.model_copy(update={"forkable_libraries": _forkable_libraries(method)})


def _forkable_libraries(method: Method) -> list[str]:
    """Return what it needs of SciPy, scikit-learn and PyTorch. Others may not survive a fork."""
    names = list(method.modules)
    for file in method.files.values():
        imported = (name for _, text in file.sources.values() for name in imports_of(text, ""))
        names += (name for name in imported if name.partition(".")[0] in file.libraries)
    parts = [name.split(".")[:2] for name in names]
    found = [".".join(each) for each in parts if each[0] in ("scipy", "sklearn")]
    # An object from Python shows no imports, but it can use only what its process has loaded.
    may_use_torch = method.given is not None and "torch" in sys.modules
    if may_use_torch or any(versions.needs_torch(each[0]) for each in parts):
        found += ["torch", "torch._dynamo"]  # Making an optimiser imports the second.
    return found


def _versions(codes: list[Any], config: Config) -> tuple[dict[str, UserCode], dict[str, str]]:
    """Return the files that these names and objects need, and the version of each."""
    files: dict[str, UserCode] = {}
    found = {}
    for code in codes:
        if not isinstance(code, str):
            found[versions.digest(code)] = ""
        elif code in LEARNERS:
            found[versions.of_own_code(f"insdif_cli.learners.{code}")] = ""
        else:
            file, found[code] = code_of(code, config)
            files |= {code: file} if file else {}
    return files, found


def _inner_code(value: Any) -> Iterator[Any]:
    """Yield each `use` among these parameters, and each estimator or function given in Python."""
    if is_nested(value):
        yield value["use"]
        yield from _inner_code(value.get("params"))
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _inner_code(each)
    elif callable(value) or hasattr(value, "fit"):
        yield value


def code_of(use: str, config: Config) -> tuple[UserCode | None, str]:
    """Return the file that `use` names, if any, and the version of the code behind it."""
    module, _, class_name = use.rpartition(":")
    if not module or not class_name.isidentifier():
        raise InputError(
            f"unknown learner {use!r}. {suggest(use, [AUTO, *LEARNERS], 30)} For your own, write "
            "`use: file.py:Class` or `use: package.module:Class`."
        )
    if not module.endswith(".py"):
        if (version := versions.of_module(module)) is None:
            beside = config.path(module + ".py").is_file()
            fix = f"For the file, write {module}.py." if beside else "Install its package."
            raise InputError(f"cannot find the module {module!r}. {fix}")
        return None, version
    if not config.path(module).is_file():
        raise InputError(f"there is no file {config.path(module)}.")
    file = UserCode.of_file(config.path(module))
    return file, versions.of_user_code(file, class_name)
