"""The class or function that `file.py:name` or `package.module:name` stands for."""

import importlib
import importlib.util
import inspect
import runpy
import sys
from pathlib import Path
from typing import Any

from insdif_cli.errors import InputError, suggest


def module_of(use: str) -> str:
    name = use.rpartition(":")[0]
    if not name.endswith(".py"):
        return name
    # The prefix keeps a file called, say, random.py from hiding the real module.
    stem = name.replace("\\", "/").rpartition("/")[2].removesuffix(".py")
    return f"insdif_user_{stem.replace('.', '_')}"


def imported(use: str) -> Any:
    """A file must have been installed under its `module_of`, as it is in a worker."""
    name = use.rpartition(":")[0]
    try:
        module = importlib.import_module(module_of(use))
    except ModuleNotFoundError as error:
        if not f"{module_of(use)}.".startswith(f"{error.name}."):  # it is one of its own imports
            raise
        fix = "Import its class, and pass that." if name.endswith(".py") else "Install its package."
        raise InputError(f"cannot find the module {name!r}. {fix}") from None
    return _member(use, {key: getattr(module, key, None) for key in _names_in(module, use)})


def loaded(use: str, folder: Path = Path()) -> tuple[Any, list[str]]:
    """Return it, and the files that ran for it, unless they are installed.

    Those are run afresh, so that a notebook sees each edit to them.
    """
    name = use.rpartition(":")[0]
    if not name.endswith(".py") or importlib.util.find_spec(module_of(use)):
        return imported(use), []
    path = (folder / Path(name.replace("\\", "/")).expanduser()).absolute()
    if not path.is_file():
        raise InputError(f"there is no file {folder / name}.")
    earlier = set(sys.modules)
    sys.path.append(str(path.parent))
    try:
        members = runpy.run_path(str(path), run_name=module_of(use))
    except InputError:
        raise
    except Exception as error:  # a user's code may raise anything
        raise InputError(f"{name} raised {type(error).__name__}: {error}") from error
    finally:
        beside = [new for new in set(sys.modules) - earlier if _is_in(path.parent, new)]
        files = [getattr(sys.modules.pop(new), "__file__", None) for new in beside]
        sys.path.remove(str(path.parent))
    return _member(use, members), [str(path), *filter(None, files)]


def _is_in(folder: Path, name: str) -> bool:
    top = sys.modules.get(name.partition(".")[0])
    places = getattr(top, "__path__", None) or [getattr(top, "__file__", None) or ""]
    return any(Path(place).parent == folder for place in places)


def _names_in(module: Any, use: str) -> list[str]:
    """A module may give a name on demand, without listing it."""
    return [*vars(module), use.rpartition(":")[2]]


def _member(use: str, members: dict[str, Any]) -> Any:
    name, _, wanted = use.rpartition(":")
    if callable(members.get(wanted)):
        return members[wanted]
    kind = "function" if wanted.islower() else "class"
    is_of_kind = inspect.isfunction if wanted.islower() else inspect.isclass
    known = [key for key, value in members.items() if is_of_kind(value)]
    raise InputError(f"{name} has no {kind} {wanted!r}. {suggest(wanted, known)}")
