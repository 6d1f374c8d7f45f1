"""A run's files and parameters as its package has them, with nothing of the author's machine."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.experiment.methods.method import Method, name_with
from insdif_cli.export.package.privacy import has_machine_path, is_credential
from insdif_cli.files import user_path

WITHHELD = "<withheld>"
_RESERVED = re.compile(
    r"readme\.md|requirements\.txt|(config|published|data|package|quoted)[-\d]*\.yaml"
    r"|(splits|trials)[-\d]*\.csv"
)
_CODE = re.compile(r"(.+\.py):(\w+)")
_PATTERNS = ("scores", "predictions")  # the keys whose paths have {split} in them
_FOR_PRINT = ("title", "latex_title", "description")


class Layout:
    """A file under the config's folder keeps its place. Any other folder gets a neutral name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.inputs: set[Path] = set()  # the files that the runs read
        self.replaced: dict[Path, str] = {}  # files for which the package has one of its own
        self.citations: set[Path] = set()  # the files that `cite` names
        self.named: list[Path] = []  # all that the configs name, but for code
        self.named_code: list[Path] = []
        self.withheld: dict[str, str] = {}  # what each parameter that was withheld holds
        self._others: dict[Path, str] = {}
        self._stand_ins: dict[str, dict[Any, str]] = {}  # by parameter and value

    def place_of(self, path: Path) -> str:
        if path in self.replaced:
            return self.replaced[path]
        if path.is_relative_to(self.folder):
            place = path.relative_to(self.folder).as_posix()
            if not _RESERVED.fullmatch(place.lower()):
                return place
        root = next(each for each in path.parents if "{" not in str(each))
        if path.suffix == ".py":  # a module must stay where its importer finds it
            root = next((each for each in self._others if path.is_relative_to(each)), root)
        name = self._others.setdefault(root, f"elsewhere-{len(self._others) + 1}")
        return f"{name}/{path.relative_to(root).as_posix()}"

    def rewritten(self, value: Any, folder: Path, key: str = "") -> Any:
        """Return a config's value with each file at its place, and with nothing private."""
        if isinstance(value, dict):
            return {name: self.rewritten(each, folder, str(name)) for name, each in value.items()}
        if isinstance(value, list):
            return [self.rewritten(each, folder, key) for each in value]
        if key in _FOR_PRINT:
            return value
        if is_credential(key, value):
            return self._stand_in(key, value, "a credential")
        if not isinstance(value, str):
            return value
        if place := self._place_for(value, folder, key):
            return place
        if has_machine_path(value, self.folder):
            return self._stand_in(key, value, "a path of this machine")
        return value

    def public(self, analysis: Analysis) -> Analysis:
        """Return it with the parameters that the package's config has, since pages print them."""
        comparison = analysis.comparison
        methods = {name: self._public(each) for name, each in comparison.methods.items()}
        names = {
            name: name.replace(each.name, methods[name].name)
            for name, each in comparison.methods.items()
        }
        tuned = {
            text: text and json.dumps(self.rewritten(json.loads(text), self.folder))
            for text in comparison.results.tuned.unique()
        }
        results = comparison.results.assign(tuned=comparison.results.tuned.map(tuned))
        comparison = replace(comparison, methods=methods, results=results).renamed(names)
        roles = analysis.roles.renamed(names)
        return replace(analysis, comparison=replace(comparison, untitled={}), roles=roles)

    def _public(self, method: Method) -> Method:
        swept = self.rewritten(method.swept, self.folder)
        changes: dict[str, Any] = {"params": self._stated(method.params), "swept": swept}
        changes["defaults"] = self._stated_defaults(method.defaults)
        changes["selector_defaults"] = self._stated_defaults(method.selector_defaults)
        changes["name"] = name_with(method.entry, swept) if swept else method.name
        if method.tune:
            grid = self.rewritten(method.grid, self.folder)
            changes["tune"] = method.tune.model_copy(update={"grid": grid})
        if method.select:
            params = self._stated(method.select.params)
            changes["select"] = method.select.model_copy(update={"params": params})
        return method.model_copy(update=changes)

    def _stated(self, params: dict[str, Any]) -> dict[str, Any]:
        """What is withheld has no place in a protocol."""
        rewritten = self.rewritten(params, self.folder)
        return {name: each for name, each in rewritten.items() if WITHHELD not in str(each)}

    def _stated_defaults(self, defaults: dict[str, Any]) -> dict[str, Any]:
        """They stand in the code and not in the config, so a private one is simply left out."""
        return {
            name: each
            for name, each in defaults.items()
            if not (is_credential(name, each) or has_machine_path(str(each), self.folder))
        }

    def _place_for(self, value: str, folder: Path, key: str) -> str | None:
        """Return None for a value that is not the path of a file."""
        if code := _CODE.fullmatch(value):
            self.named_code.append(absolute(folder, code[1]))
            return f"{self.place_of(self.named_code[-1])}:{code[2]}"
        path = absolute(folder, value)
        if key in _PATTERNS or path in self.citations:
            return self.place_of(path)
        leads_out = value.replace("\\", "/").startswith(("~/", "../"))
        is_absolute = Path(value).is_absolute() and has_machine_path(value, self.folder)
        if path in self.inputs or leads_out or is_absolute or (key == "encoder" and path.is_dir()):
            self.named.append(path)
            return self.place_of(path) if path != Path.home() else WITHHELD
        return None

    def _stand_in(self, key: str, value: Any, reason: str) -> str:
        """The values of a grid must stay distinct."""
        if str(value).startswith(WITHHELD):
            return value
        self.withheld[key] = reason
        known = self._stand_ins.setdefault(key, {})
        return known.setdefault(value, f"{WITHHELD}{len(known) + 1 if known else ''}")


def absolute(folder: Path, written: str) -> Path:
    return Path(os.path.normpath(folder / user_path(written.replace("\\", "/"))))
