"""The columns of a table: what each runs, and a hash that changes when that does."""

import hashlib
import importlib.metadata
import importlib.util
import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.config import Config
from insdif_cli.experiment.schema import Scale, Tune
from insdif_cli.experiment.user_code import UserCode
from insdif_cli.files import PACKAGE
from insdif_cli.learners.registry import LEARNERS

_MAX_COMBINATIONS = 10_000
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")
_FITTING_CODE = (
    "arrays.py",
    "metrics.py",
    "learners/*.py",
    "experiment/estimators.py",
    "experiment/foreign.py",
    "experiment/preprocessing.py",
    "experiment/splits.py",
    "experiment/trial.py",
)


@dataclass(frozen=True)
class Method:
    name: str
    entry: str  # the config's key, which a sweep's columns share
    use: str
    params: dict[str, Any]
    scale: Scale = "none"
    one_vs_rest: bool = False
    tune: Tune | None = None
    swept: dict[str, Any] = field(default_factory=dict)
    file: UserCode | None = None
    version: str = ""  # of a user's code

    @property
    def is_built_in(self) -> bool:
        return self.use in LEARNERS


def methods_of(config: Config) -> list[Method]:
    """One per column. This reads a user's file, but runs nothing."""
    methods: list[Method] = []
    for key, entry in config.experiment.learners.items():
        use, scale = entry.use or key, entry.scale or config.experiment.scale
        try:
            file, version = _code(use, config)
            whole = Method(key, key, use, entry.params, scale, entry.one_vs_rest, entry.tune)
            for swept in combinations(entry.sweep or {}):
                values = ",".join(f"{name}={value}" for name, value in swept.items())
                name, params = f"{key}({values})" if swept else key, entry.params | swept
                if name in (method.name for method in methods):
                    raise InputError(f"the column {name} would appear twice.")
                methods.append(
                    replace(
                        whole, name=name, params=params, swept=swept, file=file, version=version
                    )
                )
        except InputError as error:
            raise config.document.error(("learners", key), str(error)) from error
    return methods


def combinations(grid: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    if math.prod(map(len, grid.values())) > _MAX_COMBINATIONS:
        raise InputError(f"its grid has more than the limit of {_MAX_COMBINATIONS:,} settings.")
    return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


@cache
def code_hash(patterns: Iterable[str] = _FITTING_CODE) -> str:
    """By default, of the code in this package that can change a trial's result."""
    files = sorted(file for pattern in patterns for file in PACKAGE.glob(pattern))
    return digest(*(file.read_text(encoding="utf-8") for file in files))


@cache
def library_versions() -> dict[str, str]:
    return {name: importlib.metadata.version(name) for name in _NUMERICAL_LIBRARIES}


def _code(use: str, config: Config) -> tuple[UserCode | None, str]:
    """The file that `use` names, if any, and the version of the code behind it."""
    if use in LEARNERS:
        return None, ""
    module, _, class_name = use.rpartition(":")
    if not module or not class_name.isidentifier():
        raise InputError(
            f"unknown learner {use!r}. {suggest(use, LEARNERS)} For your own, write "
            "`use: file.py:Class` or `use: package.module:Class`."
        )
    if not module.endswith(".py"):
        version = module_version(module)
        if version is None:
            beside = config.path(module + ".py").is_file()
            fix = f"For the file, write {module}.py." if beside else "Install its package."
            raise InputError(f"cannot find the module {module!r}. {fix}")
        return None, version
    if not config.path(module).is_file():
        raise InputError(f"there is no file {config.path(module)}.")
    file = UserCode.of_file(config.path(module))
    return file, file.digest()


def module_version(module: str) -> str | None:
    """An installed package's version, or else a hash of its source. None if it is not found."""
    top = module.partition(".")[0]
    spec = importlib.util.find_spec(top) if top.isidentifier() else None
    if spec is None:
        return None
    location = Path(next(iter(spec.submodule_search_locations or []), spec.origin or ""))
    if {"site-packages", "dist-packages"} & set(location.parts) and top in _distributions():
        return ", ".join(
            f"{name} {importlib.metadata.version(name)}" for name in _distributions()[top]
        )
    if location.is_dir():
        return digest(*(file.read_bytes() for file in sorted(location.rglob("*.py"))))
    return UserCode.of_file(location).digest() if location.suffix == ".py" else ""


_distributions = cache(importlib.metadata.packages_distributions)
