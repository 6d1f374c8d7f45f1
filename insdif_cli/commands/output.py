"""Tables to standard output; notes and progress to standard error."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from insdif_cli.errors import InputError

if TYPE_CHECKING:
    from insdif_cli.report.document import Block

_PIPE_WIDTH = 80


def show(blocks: "Iterable[Block]") -> None:
    """Print text that suits the terminal's width and encoding."""
    from insdif_cli.report.text import as_text

    width = os.get_terminal_size().columns if sys.stdout.isatty() else 0
    click.echo(as_text(blocks, width or _PIPE_WIDTH, sys.stdout.encoding or "ascii"), nl=False)


def deliver(text: str, output: Path | None) -> None:
    """A file format is UTF-8 wherever it goes."""
    from insdif_cli.files import write_text

    if output is None:
        click.echo(text.encode(errors="backslashreplace"), nl=False)
    else:
        write_text(output, text)
        click.echo(f"Wrote {output}", err=True)


def check_output(output: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Before any work: the file can be written, and is not one that the command reads."""
    from insdif_cli.files import check_writable

    if output is not None:
        check_writable(output)
        if any(each and output.resolve() == Path(each).resolve() for each in inputs):
            raise InputError(f"{output} is an input of this command. Choose another --output.")


class Status:
    """Notes and progress: a bar on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._shown: tuple[str, int] | None = None

    def __enter__(self) -> "Status":
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()

    def note(self, text: str) -> None:
        self._clear()
        click.echo(text, err=True)

    def advance(self, name: str, done: int, total: int) -> None:
        self._update(name, done, total, f"{done}/{total} trials")

    def download(self, name: str, done: int, total: int) -> None:
        self._update(f"Downloading {name}", min(done, total), total, f"{done / 1e6:.1f} MB")

    def _update(self, name: str, done: int, total: int, amount: str) -> None:
        if not sys.stderr.isatty():
            stage = name, 4 * done // max(total, 1)
            if stage != self._shown:
                self.note(f"{name}: {amount}")
            self._shown = stage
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
        auto_refresh=False,  # a refreshing thread would be unsafe to fork beside
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", amount="")
    bar.start()
    return bar
