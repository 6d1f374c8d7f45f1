"""A user's method file and the modules beside it that it imports.

They are read once and run from that text. So a trial's key describes exactly the code that ran,
and a worker on another machine needs no copy of the files.
"""

import ast
import hashlib
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from insdif_cli.datasets.text import TextFile


class SourceFile(NamedTuple):
    path: str
    text: str


@dataclass(frozen=True)
class UserCode:
    module: str
    files: dict[str, SourceFile]  # by module name

    @classmethod
    def of_file(cls, path: Path) -> "UserCode":
        # The prefix keeps a file called, say, random.py from hiding the real module.
        module = f"insdif_user_{path.stem.replace('.', '_')}"
        files: dict[str, SourceFile] = {}
        waiting = [(module, path)]
        while waiting:
            name, file = waiting.pop()
            if name not in files:
                has_text = file.is_file() and file.stat().st_size
                text = TextFile(file).document() if has_text else ""
                files[name] = SourceFile(str(file.absolute()), text)
                package = name if file.name == "__init__.py" else name.rpartition(".")[0]
                for imported in _imports(text, package):
                    # A file named after a library that it imports means the library.
                    if imported.partition(".")[0] not in (path.stem, "insdif_cli"):
                        waiting += _local_modules(imported, path.parent)
        return cls(module, files)

    def digest(self) -> str:
        texts = sorted((name, file.text) for name, file in self.files.items())
        return hashlib.sha256(repr(texts).encode()).hexdigest()

    def load(self) -> ModuleType:
        """Import the method's module, in place of any other user's code loaded before."""
        if _finder.code != self:
            for name, module in list(sys.modules.items()):
                if getattr(module, "__dict__", {}).get("__loader__") is _finder:
                    del sys.modules[name]
            _finder.code = self
        if _finder not in sys.meta_path:
            sys.meta_path.insert(0, _finder)
        # For what reading the imports cannot find, such as compiled modules.
        folder = str(Path(self.files[self.module].path).parent)
        if folder not in sys.path:
            sys.path.append(folder)
        return importlib.import_module(self.module)


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    code = UserCode("", {})

    def find_spec(self, name: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        if name not in self.code.files:
            return None
        path = Path(self.code.files[name].path)
        search = [str(path.parent)] if path.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            name, path, loader=self, submodule_search_locations=search
        )

    def exec_module(self, module: ModuleType) -> None:
        path, text = self.code.files[module.__name__]
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        exec(compile(text, path, "exec"), module.__dict__)


_finder = _Finder()


def _imports(text: str, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return  # running the file reports it, with its line
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            base = ".".join(filter(None, (above, node.module)))
            yield from (f"{base}.{alias.name}".lstrip(".") for alias in node.names)


def _local_modules(name: str, root: Path) -> list[tuple[str, Path]]:
    """The files under `root` that importing `name` runs."""
    parts, found = name.split("."), []
    for end in range(1, len(parts) + 1):
        base = root.joinpath(*parts[:end])
        module, package = base.parent / f"{base.name}.py", base / "__init__.py"
        if not name or not (module.is_file() or base.is_dir()):
            break
        is_module = module.is_file() and not package.is_file()
        found.append((".".join(parts[:end]), module if is_module else package))
    # A folder without __init__.py is a package only if a module is taken from it.
    return found if any(file.is_file() for _, file in found) else []
