"""A column of the table, from the config to the report."""

from typing import Any

from pydantic import BaseModel, Field

from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.config.load import Config
from insdif_cli.experiment.config.schema import LearnerEntry, Scale, Tune, plain
from insdif_cli.experiment.methods import versions
from insdif_cli.experiment.methods.tuning import combinations
from insdif_cli.experiment.methods.user_code import UserCode
from insdif_cli.learners.registry import LEARNERS
from insdif_cli.metrics.definition import metric_named


class Method(BaseModel, frozen=True):
    name: str
    entry: str  # the config's key, which a sweep's columns share
    use: str
    params: dict[str, Any] = {}
    scale: Scale = "none"
    one_vs_rest: bool = False
    tune: Tune | None = None
    swept: dict[str, Any] = {}
    threshold: str | float | None = None
    scores: str | None = None  # these two: where outputs that were made elsewhere lie
    predictions: str | None = None
    # Known once it has been checked:
    caveat: str = ""
    tag: str = ""
    hash: str = ""  # of its settings and its code
    # Needed to run it, and so not in a manifest:
    given: Any = Field(default=None, exclude=True)  # a class or an estimator from Python
    files: dict[str, UserCode] = Field(default={}, exclude=True)  # by the `use` that names one
    versions: dict[str, str] = Field(default={}, exclude=True)  # of each user's code

    @property
    def is_built_in(self) -> bool:
        return self.use in LEARNERS

    @property
    def is_imported(self) -> bool:
        return bool(self.scores or self.predictions)

    @property
    def needs_cuts(self) -> bool:
        return isinstance(self.threshold, str)

    @property
    def tunes_its_sets(self) -> bool:
        """Whether its threshold has a say in which setting is chosen."""
        by_sets = self.tune and not metric_named(self.tune.metric).needs_scores
        return bool(by_sets) and self.threshold is not None

    @property
    def modules(self) -> dict[str, str]:
        """The versions of those that `use` names."""
        named = self.versions.keys() - self.files.keys() if self.given is None else ()
        return {use.rpartition(":")[0]: self.versions[use] for use in named}

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides its trials, besides code. A threshold is applied to them afterwards."""
        values = self.model_dump(include={"use", "scale", "one_vs_rest", "tune"})
        values |= {"threshold": self.threshold} if self.tunes_its_sets else {}
        return values | {"params": dict(sorted(self.params.items()))}


def methods_of(config: Config) -> dict[str, Method]:
    """One per column. This reads a user's file, but runs nothing."""
    methods: dict[str, Method] = {}
    for key, entry in config.experiment.learners.items():
        try:
            whole = _method(key, entry, config)
            for swept in combinations(entry.sweep or {}):
                values = ",".join(f"{name}={plain(value)}" for name, value in swept.items())
                name = f"{key}({values})" if swept else key
                if name in methods:
                    raise InputError(f"the column {name} would appear twice.")
                own = {"name": name, "params": whole.params | swept, "swept": swept}
                methods[name] = whole.model_copy(update=own)
        except InputError as error:
            raise config.document.error(("learners", key), str(error)) from error
    return methods


def _method(key: str, entry: LearnerEntry, config: Config) -> Method:
    use = key if entry.use is None else entry.use
    fields = dict(entry) | {"scale": entry.scale or config.experiment.scale}
    if entry.scores or entry.predictions:
        use, fields["scale"] = "imported", "none"
    elif not isinstance(use, str):
        kind = use if hasattr(use, "__qualname__") else type(use)
        given, use = use, f"{kind.__module__}:{kind.__name__}"
        name = kind.__module__.removeprefix("insdif_cli.learners.")
        if LEARNERS.get(name) == kind.__name__:
            use, own = name, {} if given is kind else given.get_params(deep=False)
            fields["params"] = {k: v for k, v in own.items() if v is not None} | entry.params
        else:
            fields |= {"given": given, "versions": {use: versions.digest(given)}}
    elif use not in LEARNERS:
        file, version = _code(use, config)
        fields |= {"files": {use: file} if file else {}, "versions": {use: version}}
    return Method.model_validate(fields | {"name": key, "entry": key, "use": use})


def _code(use: str, config: Config) -> tuple[UserCode | None, str]:
    """The file that `use` names, if any, and the version of the code behind it."""
    module, _, class_name = use.rpartition(":")
    if not module or not class_name.isidentifier():
        raise InputError(
            f"unknown learner {use!r}. {suggest(use, LEARNERS)} For your own, write "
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
    return file, versions.of_user_code(file)
