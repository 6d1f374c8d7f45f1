"""A reviewer's one command: rerun an export's package, and check its pages."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from insdif_cli.api.arguments import AnyPath
from insdif_cli.api.report import Report
from insdif_cli.api.reports import prepare
from insdif_cli.api.runs import executing, finished, plans_of
from insdif_cli.document.blocks import Block
from insdif_cli.document.formats import as_document, plain_rows
from insdif_cli.errors import InsdifError
from insdif_cli.experiment.introduction import introduce
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.storage.folder import check_is_ours
from insdif_cli.experiment.storage.run import Run, read_record
from insdif_cli.export.request import ExportRequest
from insdif_cli.files import as_csv, user_path
from insdif_cli.report.contents import Contents

if TYPE_CHECKING:
    from insdif_cli.export.verification.received import Received
    from insdif_cli.export.verification.verdict import Verdict

_MOST_SHOWN = 20  # of each kind of finding, in a terminal


class Verification(Report):
    """The verdict on an export. Its `cells` are those of the rerun.

    Attributes:
        passed: whether every figure was checked, and is borne out.
        findings: a frame of kind, place and text. The kind is "not borne out", "not checked" or
            "put down to rounding".
    """

    def __init__(self, contents: Contents, request: ExportRequest, verdict: "Verdict") -> None:
        super().__init__(contents, request)
        self._verdict = verdict
        self.passed = verdict.passed
        self.findings = pd.DataFrame(verdict.findings, columns=["kind", "place", "text"])

    def _screen(self) -> Iterator[Block]:
        return self._verdict.blocks(_MOST_SHOWN)

    def _blocks(self) -> Iterator[Block]:
        return self._verdict.blocks()

    def _in_format(self, format_: str) -> str:
        if format_ == "csv":
            return as_csv(self.findings)
        if format_ == "json":
            values = {"version": 1, "passed": self.passed, "findings": plain_rows(self.findings)}
            return json.dumps(values | {"notes": self._verdict.facts}, indent=1) + "\n"
        return as_document(self._blocks(), format_, "Verification")


def verify(
    folder: AnyPath,
    *,
    refit: bool = False,
    check: bool = False,
    out: AnyPath | None = None,
    jobs: int | None = None,
) -> Verification:
    """Rerun an export's package, and hold its pages to the result. This runs the authors' code.

    Args:
        folder: the export, which holds main.tex and the folder `reproduce`.
        refit: also fit the baselines that would be taken from a record.
        check: raise InsdifError unless it passes.
        out: a folder to keep the trials in, so that another call resumes. By default none is kept.
        jobs: the cores to use, by default all.

    Raises:
        InsdifError: the data or the splits are not the authors', or a trial failed.
    """
    # These import matplotlib.
    from insdif_cli.export.verification.received import Received
    from insdif_cli.export.verification.verdict import Verdict

    package = Received(user_path(folder).absolute())
    package.check_is_whole()
    with ExitStack() as stack:
        # Never a folder by a usual name, in which the authors could have left trials of their own.
        home = user_path(out).absolute() if out else Path(stack.enter_context(TemporaryDirectory()))
        stack.enter_context(_working_in(package.folder))
        runs, plans = _rerun(package, home, refit, jobs)
        contents, request = prepare(*runs)
        verdict = Verdict.of(package, contents, request, list(package.likely_causes(plans)))
    report = Verification(contents, request, verdict)
    if check:
        require_passed(report)
    return report


def require_passed(report: Verification) -> None:
    if not report.passed:
        raise InsdifError(report._verdict.summary)


@contextmanager
def _working_in(folder: Path) -> Iterator[None]:
    """A method opens the files that its parameters name from the current folder."""
    if data := os.environ.get("INSDIF_DATA"):
        os.environ["INSDIF_DATA"] = str(user_path(data).absolute())
    try:
        with chdir(folder):
            yield
    finally:
        os.environ.update({"INSDIF_DATA": data} if data else {})


def _rerun(
    package: "Received", home: Path, refit: bool, jobs: int | None
) -> tuple[list[Run], list[Plan]]:
    """Return the main runs in their order, and the plans of the package's own configs."""
    names = package.description.runs
    records = {name: read_record(name, package.description.insdif) for name in names}
    configs = [name for name in names if not records[name]]
    plans = {}
    for name in configs:
        its_home = home / Path(name).stem if names[1:] else home
        plans[name] = _prepared(package.folder / Path(name).name, its_home)
    own = [plan for each in plans.values() for plan in each]
    if obstacles := list(dict.fromkeys(package.obstacles(own))):
        raise InsdifError(" ".join(["Not verified, since no figure would compare.", *obstacles]))
    for name in names if refit else ():
        if name not in plans:
            plans[name] = _prepared(_as_config(records[name][0], package), home / name)
    runs = []
    with executing(jobs, None, force=False) as execute:
        for name in names:
            done = []
            for plan in plans.get(name, ()):
                plan.takes_recorded_rows = not refit
                introduce(plan)
                done.append(finished(execute(plan)))
            runs.append((done or records[name])[0])
    return runs, own


def _prepared(config: Any, folder: Path) -> list[Plan]:
    plans = plans_of([config], folder, ())
    for plan in plans:
        check_is_ours(plan.folder, plan.prepare().manifest, force=False)
    return plans


def _as_config(record: Run, package: "Received") -> dict[str, Any]:
    """Return a config that fits a record's methods, on the data sets that the pages have."""
    used = {each for paper in package.papers for each in paper.fingerprints.values()}
    datasets = record.manifest.datasets
    names = dict.fromkeys(data.plain_name for data in datasets if data.fingerprint in used)
    name = record.home.name
    return {"name": name, "like": f"{name}@{package.description.insdif}", "datasets": list(names)}
