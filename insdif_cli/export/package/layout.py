"""Where a run's files go in its package, so that no path of the author's machine goes with them."""

import os
import re
from pathlib import Path
from typing import Any

from insdif_cli.files import user_path

_RESERVED = re.compile(
    r"readme\.md|requirements\.txt|(config|published|data)[-\d]*\.yaml|splits[-\d]*\.csv"
)
_CODE = re.compile(r"(.+\.py):(\w+)")
_PATTERNS = ("scores", "predictions")  # the keys whose paths have {split} in them


class Layout:
    """A file under the config's folder keeps its place. Any other folder gets a neutral name."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._others: dict[Path, str] = {}
        self.replaced: dict[Path, str] = {}  # files for which the package has one of its own
        self.named: list[Path] = []  # all that the configs name, but for code

    def place_of(self, path: Path) -> str:
        if path in self.replaced:
            return self.replaced[path]
        if path.is_relative_to(self._folder):
            place = path.relative_to(self._folder).as_posix()
            if not _RESERVED.fullmatch(place.lower()):
                return place
        if not (root := next((each for each in self._others if path.is_relative_to(each)), None)):
            root = next(each for each in path.parents if "{" not in str(each))
            self._others[root] = f"elsewhere-{len(self._others) + 1}"
        return f"{self._others[root]}/{path.relative_to(root).as_posix()}"

    def rewritten(self, value: Any, folder: Path, inputs: set[Path], key: str = "") -> Any:
        """Return a config's value with each path in it replaced by that file's place."""
        if isinstance(value, dict):
            return {k: self.rewritten(each, folder, inputs, k) for k, each in value.items()}
        if isinstance(value, list):
            return [self.rewritten(each, folder, inputs, key) for each in value]
        if not isinstance(value, str) or key in ("title", "latex_title"):
            return value
        if code := _CODE.fullmatch(value):
            return f"{self.place_of(absolute(folder, code[1]))}:{code[2]}"
        path = absolute(folder, value)
        is_elsewhere = value.startswith(("~/", "../")) or (Path(value).is_absolute() and path.name)
        if key in _PATTERNS:
            return self.place_of(path)
        if path in inputs or is_elsewhere or (key == "encoder" and path.is_dir()):
            self.named.append(path)
            return self.place_of(path)
        return value


def absolute(folder: Path, written: str) -> Path:
    return Path(os.path.normpath(folder / user_path(written.replace("\\", "/"))))
