"""The commands that print tables. Each yields what goes to standard output, and logs the rest."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from insdif_cli.api.arguments import Printed, format_for, log
from insdif_cli.api.audits import audit
from insdif_cli.api.report import Report
from insdif_cli.api.reports import export_run, prepare
from insdif_cli.api.runs import run_all
from insdif_cli.api.verification import require_passed, verify
from insdif_cli.audits import report as audit_reports
from insdif_cli.document import FORMATS
from insdif_cli.errors import InsdifError
from insdif_cli.files import check_output, for_the_shell
from insdif_cli.report import checking
from insdif_cli.report.printable import Printable, render, screen
from insdif_cli.report.run_summary import brief


def print_runs(*arguments: Any, export: Path | None, **overrides: Any) -> Iterator[Printed]:
    """Yield each run's tables as it ends. Failed trials raise an error once all have ended."""
    failed = []
    runs = []
    for at, conclusion in enumerate(run_all(*arguments, export=export, **overrides)):
        done, computed, failures = conclusion
        runs += [] if done.manifest.is_study else [done]
        advice = f" For the full report: insdif compare {for_the_shell(runs[-1].folder)}"
        n_recorded = int((done.results.record != "").sum())
        reused = len(done.results) - computed - n_recorded
        recorded = f", {n_recorded} taken from the record" if n_recorded else ""
        log.info(f"{computed} computed, {reused} reused{recorded}.{'' if failures else advice}\n")
        if blocks := list(brief(done, (method for *_, method in failures))):
            if at and not sys.stdout.isatty():  # where the notes do not come between the tables
                yield "\n"
            yield blocks
            log.info("")
        for error in conclusion.errors():
            log.error(f"Error: {error}\n")
        if failures:
            failed.append(conclusion.summary())
    if failed:
        raise InsdifError("\n".join(failed))
    if folder := export_run(runs, export):
        _tell_of_export(folder)


def _tell_of_export(folder: Path) -> None:
    log.info(f"Wrote {folder}. To see it, compile {folder / 'main.tex'}.")


def print_comparison(
    runs: Sequence[Path], format_: str | None, output: Path | None, **flags: Any
) -> Iterator[Printed]:
    """The report is shown before any check of it fails."""
    check_output(output, flags["published"])
    folder = flags.pop("export")
    contents, request = prepare(*runs, **flags)
    report = Report(contents, request)
    if folder:
        report.export(folder)
        _tell_of_export(folder)
    if output or format_ or not folder:
        yield from _shown_or_saved(report, format_, output)
    if format_for(format_, output) == "csv":
        for note in contents.notes():  # it has no place for them
            log.info(note)
    if request.settings.check:
        log.info("\n".join(checking.check(contents)))


def print_audit(
    configs: Sequence[str], format_: str | None, output: Path | None, check: bool, **flags: Any
) -> Iterator[Printed]:
    """After so much work, what is fragile is shown even where the rest goes to a file."""
    check_output(output, [*configs, *flags["published"]], FORMATS)
    report = audit(*configs, **flags)
    log.info("")
    if output:
        yield screen(report)
    yield from _shown_or_saved(report, format_, output)
    if not (output or format_):
        log.info("For every claim, cell and run, add --output audit.html.")
    if check:
        log.info(audit_reports.check(report))


def print_verification(
    folder: Path, format_: str | None, output: Path | None, **flags: Any
) -> Iterator[Printed]:
    check_output(output, [*folder.glob("*.tex"), *folder.glob("*/*.*")], FORMATS)
    report = verify(folder, **flags)
    log.info("")
    if output:
        yield screen(report)
    yield from _shown_or_saved(report, format_, output)
    require_passed(report)


def _shown_or_saved(
    report: Printable, format_: str | None, output: Path | None
) -> Iterator[Printed]:
    if output:
        report.save(output, format_)
        log.info(f"Wrote {output}")
    elif format_ and format_ != "text":
        yield render(report, format_)
    else:
        yield screen(report)
