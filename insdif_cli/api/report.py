"""The report that `compare` returns."""

import os
from collections.abc import Iterator

import pandas as pd

from insdif_cli.api.arguments import log
from insdif_cli.document.blocks import Block
from insdif_cli.export.request import ExportRequest
from insdif_cli.files import user_path
from insdif_cli.permissions import with_umask
from insdif_cli.report.contents import Contents
from insdif_cli.report.printable import Printable


class Report(Printable):
    """Tables, tests and verdicts. `print` gives them as text, and a notebook shows them as HTML.

    Example:
        >>> from insdif_cli import compare
        >>> report = compare("yeast")
        >>> report.cells.verdict.value_counts().to_dict()
        {'reproduced': 28}

    Attributes:
        cells: a frame with a row per data set, learner and metric, and the CSV export's columns.
    """

    def __init__(self, contents: Contents, request: ExportRequest) -> None:
        self._contents = contents
        self._request = request
        self._runs = contents.runs

    @property
    def cells(self) -> pd.DataFrame:
        return self._contents.cells

    def export(self, folder: str | os.PathLike[str]) -> None:
        """Write an experiments section: LaTeX floats, PDF figures, the cells as CSV, the protocol,
        BibTeX, and a main.tex that includes them.

        Your method comes first. Beside a bundled record, it has the data sets and the metrics of
        your own runs, unless `compare` was given others.

        Args:
            folder: a new or empty folder, or an earlier export. Files that you edited are kept.
        """
        from insdif_cli.export.folder import export  # which imports matplotlib

        with with_umask(self._umask):
            notes = export(self._contents, self._request, user_path(folder))
        for note in notes:
            log.warning(note)

    def _screen(self) -> Iterator[Block]:
        return self._contents.screen()

    def _blocks(self) -> Iterator[Block]:
        return self._contents.blocks()

    def _in_format(self, format_: str) -> str:
        return self._contents.in_format(format_)
