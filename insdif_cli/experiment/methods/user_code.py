"""A user's method file and the modules beside it that it imports.

They are read once and run from that text. So a trial's key describes exactly the code that ran,
and a worker on another machine needs no copy of the files.
"""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from insdif_cli.experiment.methods.imports import Files, Sources, follow, modules_under
from insdif_cli.named_code import module_of

# Runs the text as if it were the user's file, for tracebacks and for paths beside it.
_STAND_IN = """\
with open({log!a}, "a", encoding="utf-8") as __log__: print({path!a}, file=__log__)
__file__, __text__ = {path!a}, {text!a}
globals().get("__path__", []).append({folder!a})
__import__("linecache").cache[__file__] = 0, None, __text__.splitlines(True), __file__
exec(compile(globals().pop("__text__"), __file__, "exec"))
"""


@dataclass(frozen=True)
class UserCode:
    module: str
    sources: Sources
    libraries: tuple[str, ...]

    @classmethod
    def of_file(cls, path: Path) -> "UserCode":
        module = module_of(f"{path.name}:")
        libraries = path.stem, "insdif_cli"  # a file named after one that it imports means that

        def locate(name: str) -> Files:
            return [] if name.partition(".")[0] in libraries else modules_under(path.parent, name)

        sources, outside = follow([(module, path)], locate)
        return cls(module, sources, tuple(sorted(outside)))

    def install(self, scratch: Path) -> None:
        """Make it importable in this process, and in any that the method starts."""
        root = Path(tempfile.mkdtemp(dir=scratch))
        for name, (path, text) in self.sources.items():
            parts = (
                [*name.split("."), "__init__"] if path.endswith("__init__.py") else name.split(".")
            )
            file = root.joinpath(*parts).with_suffix(".py")
            file.parent.mkdir(parents=True, exist_ok=True)
            places = {"path": path, "folder": str(Path(path).parent), "log": str(_log_in(scratch))}
            file.write_text(_STAND_IN.format(text=text, **places))
        # The folder itself is for what reading the imports cannot find, such as compiled modules.
        sys.path[:] = [str(root), *sys.path, str(Path(self.sources[self.module][0]).parent)]


def modules_run(scratch: Path) -> list[str]:
    """Return the paths of those that this process installed, and that it or its children ran."""
    log = _log_in(scratch)
    return sorted(set(log.read_text(encoding="utf-8").splitlines())) if log.exists() else []


def _log_in(scratch: Path) -> Path:
    return scratch / f"modules-{os.getpid()}"
