"""Hashes that change when the code behind a trial does, and only then."""

import ast
import hashlib
import importlib.metadata
import importlib.util
import io
import json
import re
import sys
import warnings
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeGuard

import cloudpickle

from insdif_cli.errors import InputError
from insdif_cli.experiment.methods.imports import Files, follow, modules_under
from insdif_cli.experiment.methods.user_code import UserCode
from insdif_cli.files import PACKAGE, sha256_of
from insdif_cli.learners.registry import LEARNERS
from insdif_cli.metrics.own import OUTPUTS

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")
# Imported on the way to a fit, but with no say in its outputs.
# What the readers return is hashed as data.
_BYSTANDERS = tuple(
    f"insdif_cli.{name}"
    for name in (
        "errors", "files", "learners.registry", "datasets.formats", "model.tally",
        "metrics.definition", "metrics.curves", "metrics.ranking", "metrics.sets",
    )
)  # fmt: skip
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
distributions = cache(importlib.metadata.packages_distributions)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=_of_object).encode()).hexdigest()[:32]


@lru_cache(maxsize=256)
def of_source(source: str | bytes) -> str:
    """Hash Python code without its comments, its docstrings and its layout."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # running it reports that, with the line
        return digest(repr(source))
    _drop_docstrings(tree)
    return digest(_dump(tree))


def _dump(value: Any) -> str:
    """Write a tree as `ast.dump` of Python 3.11 does. Each later release writes it otherwise."""
    if isinstance(value, list):
        return f"[{', '.join(map(_dump, value))}]"
    if not isinstance(value, ast.AST):
        return repr(value)
    fields = []
    for name, field in ast.iter_fields(value):
        is_unset = field is None and getattr(type(value), name, ...) is None
        if isinstance(value, ast.JoinedStr):  # to which Python 3.12 may add empty texts
            field = [part for part in field if getattr(part, "value", None) != ""]
        if not is_unset and (field or name != "type_params"):
            fields.append(f"{name}={_dump(field)}")
    return f"{type(value).__name__}({', '.join(fields)})"


def _drop_docstrings(node: ast.AST) -> None:
    if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
        del node.body[0]
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            _drop_docstrings(child)


def of_file(path: Path) -> str:
    return of_source(path.read_bytes()) if path.suffix == ".py" else sha256_of(path)


@cache
def of_libraries() -> dict[str, str]:
    return {name: importlib.metadata.version(name) for name in _NUMERICAL_LIBRARIES}


@cache
def needs_torch(package: str) -> bool:
    """Whether it is PyTorch, or an installed package that always requires it."""
    if package == "torch" or package in sys.stdlib_module_names:
        return package == "torch"
    names = distributions().get(package, ())
    required = (each for name in names for each in importlib.metadata.requires(name) or ())
    return any(re.match(r"torch(?![\w.-])", each) and "extra" not in each for each in required)


@cache
def of_own_code(*modules: str) -> str:
    """Hash these modules of insdif, and whatever they import from it."""
    starts = [modules_under(PACKAGE.parent, name)[-1] for name in modules]
    skipped = tuple(name for name in _BYSTANDERS if not name.startswith(modules))

    def locate(name: str) -> Files:
        if not name.startswith("insdif_cli.") or name.startswith(skipped):
            return []
        return _own_modules(name)

    return digest(sorted(of_source(text) for _, text in follow(starts, locate)[0].values()))


@cache
def _own_modules(name: str) -> Files:
    found = modules_under(PACKAGE.parent, name)
    return [pair for pair in found if pair[1].stem != "__init__"]  # those only list names


@cache
def of_insdif() -> str:
    """Any edit changes this, but that only makes a run work out its trials' keys again."""
    files = sorted(PACKAGE.rglob("*.py"), key=Path.as_posix)
    return digest([file.read_text(encoding="utf-8") for file in files])  # which reads CRLF as LF


def of_user_code(code: UserCode, used: str) -> str:
    """`used` is the name that is taken from it. A metric that nothing calls has no say in that."""
    others = [text for name, (_, text) in code.sources.items() if name != code.module]
    texts = {name: text for name, (_, text) in code.sources.items()}
    texts[code.module] = _without_metrics(texts[code.module], [used, *others])
    hashes = sorted((name, of_source(text)) for name, text in texts.items())
    return digest(hashes, [of_module(name) for name in code.libraries])


def _without_metrics(source: str, elsewhere: list[str]) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body
    except (SyntaxError, ValueError):  # running it reports that, with the line
        return source
    for name in [each.name for each in statements if _is_metric(each)]:
        rest = [each for each in statements if not _defines(each, name)]
        if not re.search(rf"\b{name}\b", "\n".join([*map(ast.unparse, rest), *elsewhere])):
            statements = rest
    return "\n".join(map(ast.unparse, statements))


def _is_metric(statement: ast.stmt) -> TypeGuard[ast.FunctionDef]:
    if not isinstance(statement, ast.FunctionDef) or statement.decorator_list:
        return False
    return any(argument.arg in OUTPUTS for argument in statement.args.args[1:2])


def _defines(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0]) == f"{name}.greater_is_better"
    return _is_metric(statement) and statement.name == name


def of_module(module: str) -> str | None:
    """Return an installed package's version, or else a hash of its source.

    None if it is not found.
    """
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names or top in ("__main__", "cloudpickle"):
        return ""
    if top == "insdif_cli":
        learners = (f"insdif_cli.learners.{name}" for name in LEARNERS)
        return of_own_code("insdif_cli.metrics", *learners)
    try:
        spec = importlib.util.find_spec(top) if top.isidentifier() else None
    except ValueError:  # a module made at run time
        return ""
    if spec is None:
        return None
    location = Path(next(iter(spec.submodule_search_locations or []), spec.origin or ""))
    if {"site-packages", "dist-packages"} & set(location.parts) and top in distributions():
        return ", ".join(f"{n} {importlib.metadata.version(n)}" for n in distributions()[top])
    if location.is_dir():
        return digest([of_file(file) for file in sorted(location.rglob("*.py"))])
    texts = UserCode.of_file(location).sources.values() if location.suffix == ".py" else []
    return digest(sorted(of_source(text) for _, text in texts))


def _of_object(value: Any) -> list[str | None]:
    stream = io.BytesIO()
    describer = _Describer(stream)
    try:
        describer.dump(value)
    except Exception as error:  # any object's own __reduce__ may raise anything
        raise InputError(f"{value!r} cannot be sent to a worker process: {error}.") from error
    modules = map(of_module, sorted(describer.modules))
    return [hashlib.sha256(stream.getvalue()).hexdigest(), *modules]


class _Describer(cloudpickle.Pickler):
    """Pickles an object with its code, less what differs each time that a cell or script is run."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.modules: set[str] = set()
        self._docstrings: set[int] = set()

    def persistent_id(self, value: Any) -> Any:
        if id(value) in self._docstrings:
            return b""
        if isinstance(value, str):  # equal texts may or may not be one object
            return value.encode(errors="surrogatepass")
        if isinstance(value, set | frozenset):
            return [sorted(map(repr, value))]
        if isinstance(value, CodeType):
            names = value.co_names, value.co_varnames, value.co_freevars, value.co_argcount
            return [value.co_code.hex(), *value.co_consts, repr(names)]
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType | type | FunctionType):
            module = getattr(value, "__module__", None) or value.__name__
            self.modules.add(module.partition(".")[0])
            if isinstance(value.__doc__, str):
                self._docstrings.add(id(value.__doc__))
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented:
            if len(reduced) > 2:  # a class that is sent whole, with its attributes
                attributes, _ = reduced[2]
                attributes.pop("__firstlineno__", None)  # its line in the file, from Python 3.13
            return reduced[0], (value.__qualname__, value.__bases__), *reduced[2:]  # no random id
        return reduced
