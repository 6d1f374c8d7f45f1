"""Which of a run's files its package copies, which a reviewer must ask for, and which stay."""

from dataclasses import dataclass, field
from pathlib import Path

from insdif_cli.errors import InputError
from insdif_cli.experiment.methods.versions import of_file
from insdif_cli.experiment.origin import config_folder
from insdif_cli.experiment.storage.manifest import Origin
from insdif_cli.experiment.storage.run import Run
from insdif_cli.export.package import privacy
from insdif_cli.export.package.layout import Layout, absolute


class UnpackableError(InputError):
    pass


@dataclass
class Inventory:
    """Files are by their places in the package. The layout has seen the configs already."""

    layout: Layout
    copied: dict[str, bytes] = field(default_factory=dict)
    needed: dict[str, str | None] = field(default_factory=dict)  # with any SHA-256
    withheld_code: dict[str, str] = field(default_factory=dict)  # with what each holds, and where
    credentials: set[str] = field(default_factory=set)  # these two by their names alone
    outside: set[str] = field(default_factory=set)

    def add(self, run: Run) -> None:
        origin = origin_of(run)
        folder = folder_of(run)
        for name, known in origin.code.items():
            path = absolute(folder, name)
            is_named = path in self.layout.named_code
            if not known or (origin.modules is None and not is_named):
                raise UnpackableError(_too_old(run))
            if is_named or name in (origin.modules or ()):
                self._add_code(path, known)
        for name, known in origin.loaded.items():
            self._add_loaded(absolute(folder, name), known)
        for name, known in origin.data.items():
            if (path := absolute(folder, name)) not in self.layout.replaced:
                self.needed[self.layout.place_of(path)] = known

    def add_named(self) -> None:
        """A parameter may name a file that no trial was seen to read."""
        for path in self.layout.named:
            is_known = path in self.layout.replaced or self.layout.place_of(path) in self.needed
            if path.exists() and not is_known and path != Path.home():
                self._ask_for(path, None)

    def _add_code(self, path: Path, known: str) -> None:
        """Only the code that gave these results is copied."""
        if not path.is_file() or of_file(path) != known:
            raise UnpackableError(f"{path.name} is gone or has changed. Run its config again.")
        code = path.read_bytes()
        place = self.layout.place_of(path)
        for line, what in privacy.private_lines(code.decode(errors="replace"), self.layout.folder):
            self.withheld_code[place] = f"line {line} has {what}"
            return
        self.copied[place] = code

    def _add_loaded(self, path: Path, known: str) -> None:
        is_beside = self._is_beside(path)
        if path.name.startswith("fontlist-"):  # matplotlib's, wherever it was told to keep it
            return
        if path.suffix == ".py" and is_beside:
            self._add_code(path, known)
        elif is_beside or path in self.layout.named:
            self._ask_for(path, known)
        elif path.suffix != ".py" and privacy.is_file_of_credentials(path):
            self.credentials.add(path.name)
        elif path.suffix == ".py" or not privacy.is_cache(self._from_its_own_root(path)):
            self.outside.add(path.name)

    def _ask_for(self, path: Path, known: str | None) -> None:
        if privacy.is_file_of_credentials(path):
            self.credentials.add(path.name)
        elif (place := self.layout.place_of(path)) not in self.copied:
            self.needed.setdefault(place, known)

    def _is_beside(self, path: Path) -> bool:
        """Whether it lies in the folder of the config, or of a file that the config names."""
        roots = [each.parent for each in self.layout.named_code]
        roots += [self.layout.folder] if roots or path.suffix != ".py" else []
        for root in roots:
            # All that a user has lies under a folder as high as the home folder.
            is_near = path.parent == root or not Path.home().is_relative_to(root)
            if is_near and path.is_relative_to(root):
                return not privacy.is_hidden(path.relative_to(root))
        return False

    def _from_its_own_root(self, path: Path) -> Path:
        """Return its path below what it shares with the project's, which says nothing of it."""
        shared = (each for each in path.parents if self.layout.folder.is_relative_to(each))
        return path.relative_to(next(shared, path.anchor))


def origin_of(run: Run) -> Origin:
    if run.manifest.origin is None:
        raise UnpackableError(_too_old(run))
    return run.manifest.origin


def folder_of(run: Run) -> Path:
    """A bundled config names no file."""
    return config_folder(run) or Path.cwd()


def _too_old(run: Run) -> str:
    return f"{run.folder} is from a release that kept too little of its code. Run its config again."
