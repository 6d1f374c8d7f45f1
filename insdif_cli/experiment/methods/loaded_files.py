"""The files that a user's method reads as it runs, so that an edit to one reruns its trials.

Reading its imports cannot find a module that it loads through importlib or a changed sys.path,
nor a file of weights. Python's audit events show them all.
"""

import os
import site
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from insdif_cli.experiment.methods.versions import of_file
from insdif_cli.files import PACKAGE

Hashes = dict[str, str]  # by path
_PATH_ARGUMENT = {"open": 0, "import": 1, "ctypes.dlopen": 0}  # of each event that loads a file
_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/lib")
_INSTALLED = {"site-packages", "dist-packages"}


def watch(scratch: Path) -> Callable[[], Hashes]:
    """Start to record, for the rest of this process. The result returns what was read so far.

    Installed libraries are left out, and so are files that the process itself wrote.
    """
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    ignored = [*_SYSTEM, *libraries, *site.getsitepackages(), str(PACKAGE), str(scratch)]
    prefixes = tuple(f"{os.path.realpath(each)}{os.sep}" for each in ignored)
    read: Hashes = {}
    seen = set[str]()
    written = set[str]()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        name = arguments[_PATH_ARGUMENT[event]] if event in _PATH_ARGUMENT else None
        if not isinstance(name, str | bytes | os.PathLike):
            return
        path = Path(os.fsdecode(name)).absolute()
        if os.path.realpath(path).startswith(prefixes) or _INSTALLED & set(path.parts):
            return
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            written.add(str(path))
        elif path.parent.name == "__pycache__":
            if path.suffix == ".pyc":
                # Python then reads the source. Its cache misses an edit within the same second.
                raise FileNotFoundError(name)
        elif str(path) not in seen and path.is_file():
            seen.add(str(path))  # first, since hashing opens it too
            with suppress(OSError):  # the method's own attempt reports it
                read[str(path)] = of_file(path)

    sys.addaudithook(hook)
    return lambda: {path: value for path, value in read.items() if path not in written}


def relative_to(folder: Path, facts: dict[str, Any]) -> dict[str, Any]:
    """Give a trial's paths from the config's folder, so that a copied project checks its own files.

    A file that is not here, such as one on a cluster's worker, cannot be checked.
    """
    here = {path: value for path, value in facts.get("loaded", {}).items() if Path(path).is_file()}
    return facts | {
        "loaded": {relative_path(path, folder): value for path, value in here.items()},
        "modules": [relative_path(path, folder) for path in facts.get("modules", ())],
    }


def are_unchanged(hashes: Hashes, folder: Path) -> bool:
    paths = {Path(os.path.normpath(folder.absolute() / name)): hashes[name] for name in hashes}
    return all(path.is_file() and of_file(path) == value for path, value in paths.items())


def relative_path(path: str | Path, folder: Path) -> str:
    is_on_same_drive = Path(path).drive == folder.absolute().drive
    return Path(os.path.relpath(path, folder) if is_on_same_drive else path).as_posix()
