"""An audit's report, in any format."""

import json
from collections.abc import Iterator, Sequence

import pandas as pd

from insdif_cli.analysis.evidence import CELL, CLAIM, Evidence
from insdif_cli.analysis.published import PublishedTable
from insdif_cli.audits import sections
from insdif_cli.document.blocks import Block, Paragraph
from insdif_cli.document.formats import as_document, plain_rows
from insdif_cli.errors import InsdifError, counted
from insdif_cli.experiment.storage.run import Run
from insdif_cli.files import as_csv
from insdif_cli.report.printable import Printable

_JSON_VERSION = 1


class AuditReport(Printable):
    """What survives other seeds and readings. `print` gives what is fragile, and `save` all.

    Example:
        >>> from insdif_cli import audit
        >>> cells = audit().cells
        >>> cells[cells.method == "insdif"].verdict.unique().tolist()
        ['reproduced']

    Attributes:
        claims: a frame of dataset, method, against, metric, holds, runs, verdict and decided_by.
        cells: a frame of dataset, method, metric, published, low, high, verdict and decided_by.
    """

    def __init__(
        self,
        name: str,
        evidence: Evidence,
        tables: Sequence[PublishedTable],
        runs: Sequence[Run] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self._name = name
        self._evidence = evidence
        self._tables = tables
        self._runs = list(runs)
        self._notes = list(dict.fromkeys(notes))

    @property
    def claims(self) -> pd.DataFrame:
        return self._evidence.claims[[*CLAIM, "holds", "runs", "verdict", "decided_by"]]

    @property
    def cells(self) -> pd.DataFrame:
        return self._evidence.cells[[*CELL, "published", "low", "high", "verdict", "decided_by"]]

    def _screen(self) -> Iterator[Block]:
        yield from sections.screen(self._evidence)
        if self._notes:
            yield Paragraph(" ".join(self._notes))

    def _blocks(self, with_pictures: bool = False) -> Iterator[Block]:
        yield from map(Paragraph, self._notes)
        yield from sections.everything(self._evidence, self._gaps(), with_pictures)

    def _gaps(self) -> list[str]:
        """Return the published files' words on the cells that the headline run misses."""
        cells = self._evidence.cells
        missed = set(cells[cells.is_miss][CELL].itertuples(index=False, name=None))
        texts = [
            f"Known gap, {cell.learner}: {cell.known_gap.strip()}"
            for table in self._tables
            for cell in table.figures.dropna(subset="known_gap").itertuples()
            if (table.name, cell.learner, cell.metric) in missed
        ]
        return list(dict.fromkeys(texts))

    def _in_format(self, format_: str) -> str:
        lists = {"claims": self.claims, "cells": self.cells}
        if format_ == "json":
            values = {name: plain_rows(frame) for name, frame in lists.items()}
            return json.dumps({"version": _JSON_VERSION} | values, indent=1) + "\n"
        if format_ == "csv":
            rows = pd.concat(lists, names=["list"]).reset_index("list")
            return as_csv(rows.astype({"holds": "Int64", "runs": "Int64"}))
        return as_document(self._blocks(format_ == "html"), format_, f"Audit of {self._name}")


def check(report: AuditReport) -> str:
    """Raise if any run reverses a claim. Otherwise say what was checked."""
    claims = report.claims
    lines = [
        f"{claim.dataset}, {claim.method} against {claim.against}, {claim.metric}"
        for claim in claims[claims.verdict == "reversed"].itertuples()
    ]
    if lines:
        heading = f"--check failed, since a run reverses {counted(len(lines), 'claim')}:"
        raise InsdifError("\n  ".join([heading, *lines]))
    return f"Check passed: no run reverses any of {counted(len(claims), 'claim')}."
