"""Tables to standard output; notes and progress to standard error."""

import logging
import os
import shutil
import sys
import threading
import time
import warnings
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from insdif_cli import progress
from insdif_cli.document import FORMATS

if TYPE_CHECKING:
    from insdif_cli.api.arguments import Printed

_PIPE_WIDTH = 80
_LONGEST_SILENCE = 30.0  # seconds, in a log. A call of LAPACK can hold a reminder up for as long.
_log = logging.getLogger("insdif_cli")


def output_flag(text: str = "Write here, not to standard output.", **options: Any) -> Any:
    options = {"metavar": "FILE"} | options
    return click.option("--output", type=click.Path(path_type=Path), help=text, **options)


def _limit_accelerate(_: click.Context, __: click.Parameter, jobs: int | None) -> int | None:
    """threadpoolctl cannot limit Apple's BLAS, which reads this variable as NumPy loads it."""
    if jobs and sys.platform == "darwin":
        os.environ["VECLIB_MAXIMUM_THREADS"] = str(jobs)
    return jobs


jobs_flag = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    callback=_limit_accelerate,
    help="The cores to use.  [default: all]",
)


report_flag = click.option(
    "--report",
    metavar="FILE",
    help="Write a page on each label's quality: .html, or .md, .tex, .txt, .json or .csv.",
)


def format_flag() -> Any:
    choices = click.Choice(list(dict.fromkeys(FORMATS.values())))
    text = "[default: by --output's extension, else text]"
    return click.option("--format", "format_", type=choices, help=text)


def show(printed: "Printed") -> None:
    """Blocks suit the terminal's width and encoding. A file's text is UTF-8 wherever it goes."""
    from insdif_cli.api import as_text

    if isinstance(printed, str):
        click.echo(printed.encode(errors="backslashreplace"), nl=False)
    else:
        # On Windows, NUL calls itself a terminal, and has no size.
        width = shutil.get_terminal_size((0, 0)).columns if sys.stdout.isatty() else 0
        click.echo(as_text(printed, width or _PIPE_WIDTH, sys.stdout.encoding or "ascii"), nl=False)


class Status(logging.Handler):
    """Shows the api's notes, warnings and progress: a bar on a terminal, and lines in a log."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: Any = None
        self._shown: tuple[str, int] | None = None
        self._warned: set[str] = set()
        self._warnings = warnings.catch_warnings()
        self._began = self._spoke = time.monotonic()
        self._doing = "Working"
        self._has_ended = threading.Event()
        self._reminder = threading.Thread(target=self._break_silences, daemon=True)

    def __enter__(self) -> "Status":
        _log.addHandler(self)
        _log.setLevel(progress.LEVEL)
        self._warnings.__enter__()
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = self._warn
        if not sys.stderr.isatty():
            self._reminder.start()
        return self

    def __exit__(self, *error: Any) -> None:
        self._has_ended.set()
        if self._reminder.is_alive():
            self._reminder.join()
        self._warnings.__exit__(*error)
        _log.removeHandler(self)
        self._clear()

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "progress"):
            self._update(*record.progress)
        else:
            self.note(record.getMessage())

    def show_each(self, parts: "Iterable[Printed]") -> None:
        for part in parts:
            self._clear()
            show(part)

    def note(self, text: str) -> None:
        self._clear()
        self._spoke = time.monotonic()
        click.echo(text, err=True)

    def _break_silences(self) -> None:
        """One trial can take many minutes, in which a log's reader would suspect a hang."""
        while not self._has_ended.wait(self._spoke + _LONGEST_SILENCE - time.monotonic()):
            if (now := time.monotonic()) >= self._spoke + _LONGEST_SILENCE:
                self.note(f"{self._doing} ({timedelta(seconds=round(now - self._began))} so far)")

    def _warn(self, message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in self._warned:
            self._warned.add(str(message))
            self.note(f"Warning: {message}")

    def _update(self, name: str, done: int, total: int, amount: str) -> None:
        if not sys.stderr.isatty():
            stage = name, 4 * done // max(total, 1)
            if stage != self._shown:
                self.note(f"{name}: {amount}")
            self._shown = stage
            self._doing = "Working" if done == total > 0 else f"{name}: {amount}"
            return
        if self._bar is None:
            self._bar = _new_bar()
        task = self._bar.task_ids[0]
        self._bar.update(
            task, description=name, completed=done, total=total or None, amount=amount, refresh=True
        )
        if done == total > 0:
            self._clear()

    def _clear(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _new_bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[amount]}"),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", amount="")
    bar.start()
    return bar
