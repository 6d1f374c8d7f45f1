"""The source files that importing a module runs, found without running any."""

import ast
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path

from insdif_cli.errors import InputError

Files = list[tuple[str, Path]]  # modules by name
Sources = dict[str, tuple[str, str]]  # each module's path and text
_FALSE_ON_IMPORT = ("TYPE_CHECKING", "__name__ == '__main__'", "'__main__' == __name__")


def follow(modules: Files, locate: Callable[[str], Files]) -> tuple[Sources, set[str]]:
    """Return these modules with all that they import and `locate` finds, and the other packages."""
    sources: Sources = {}
    outside = set()
    waiting = list(modules)
    while waiting:
        name, file = waiting.pop()
        if name in sources:
            continue
        text = _source_of(file) if file.is_file() else ""
        sources[name] = str(file.absolute()), text
        package = name if file.name == "__init__.py" else name.rpartition(".")[0]
        for imported in imports_of(text, package):
            found = locate(imported)
            waiting += found
            outside |= set() if found else {imported.partition(".")[0]}
    return sources, outside


def _source_of(file: Path) -> str:
    try:
        return decode_source(file.read_bytes())
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise InputError(
            f"Python cannot decode {file} ({error}). Save it as UTF-8, or name its encoding in a "
            "first line such as `# coding: cp1251`."
        ) from error


def modules_under(root: Path, name: str) -> Files:
    """Return the files under `root` that importing `name` runs."""
    parts = name.split(".")
    found = []
    for end in range(1, len(parts) + 1):
        base = root.joinpath(*parts[:end])
        module = base.parent / f"{base.name}.py"
        package = base / "__init__.py"
        if not name or not (module.is_file() or base.is_dir()):
            break
        is_module = module.is_file() and not package.is_file()
        found.append((".".join(parts[:end]), module if is_module else package))
    # A folder without __init__.py is a package only if a module is taken from it.
    return found if any(file.is_file() for _, file in found) else []


@lru_cache(maxsize=256)
def imports_of(text: str, package: str) -> list[str]:
    try:
        return list(_imports_in(ast.parse(text), package))
    except SyntaxError:
        return []  # running the file reports it, with its line


def _imports_in(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        above = package.rsplit(".", node.level - 1)[0] if node.level else ""
        base = ".".join(filter(None, (above, node.module)))
        yield from (f"{base}.{alias.name}".lstrip(".") for alias in node.names)
    elif not isinstance(node, ast.expr):
        is_skipped = isinstance(node, ast.If) and ast.unparse(node.test) in _FALSE_ON_IMPORT
        for child in node.orelse if is_skipped else ast.iter_child_nodes(node):  # type: ignore[attr-defined]
            yield from _imports_in(child, package)
