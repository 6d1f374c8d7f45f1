"""What every kind of report can do: print itself, show in a notebook, and be saved."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator

from insdif_cli.document import FORMATS
from insdif_cli.document.blocks import Block
from insdif_cli.document.text import as_text
from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.storage.manifest import MANIFEST
from insdif_cli.experiment.storage.run import METRICS_FILE, SPLITS, Run, is_recorded
from insdif_cli.files import check_output, user_path, write_text
from insdif_cli.permissions import umask_for, with_umask


class Printable(ABC):
    _runs: list[Run]

    @abstractmethod
    def _screen(self) -> Iterator[Block]:
        """Yield what a terminal shows. A page or a file has everything."""

    @abstractmethod
    def _blocks(self) -> Iterator[Block]: ...

    @abstractmethod
    def _in_format(self, format_: str) -> str: ...

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the whole report to a file.

        Args:
            path: the file.
            format: text, markdown, latex, csv, json or html. By default, by the file's extension.
        """
        path = user_path(path)
        names = MANIFEST, SPLITS, METRICS_FILE
        check_output(path, (run.folder / name for run in self._runs for name in names), FORMATS)
        text = render(self, format or FORMATS.get(path.suffix.lower(), "text"))
        with with_umask(self._umask):
            write_text(path, text)

    @property
    def _umask(self) -> int:
        return umask_for(run.folder / MANIFEST for run in self._runs if not is_recorded(run))

    def __repr__(self) -> str:
        return as_text(self._screen())

    def _repr_html_(self) -> str:
        from insdif_cli.document.html import as_html

        return as_html(self._blocks(), "", is_page=False)


def render(report: Printable, format_: str) -> str:
    if format_ not in FORMATS.values():
        raise InputError(f"Unknown format {format_!r}. {suggest(format_, FORMATS.values())}")
    return report._in_format(format_)


def screen(report: Printable) -> Iterator[Block]:
    return report._screen()
