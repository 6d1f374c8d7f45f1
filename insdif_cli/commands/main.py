"""The `insdif` command, and the one place where errors become messages and exit codes."""

import errno
import io
import os
import sys
from typing import Any

import click

from insdif_cli import __version__
from insdif_cli.commands.audit import audit
from insdif_cli.commands.compare import compare
from insdif_cli.commands.data import data
from insdif_cli.commands.evaluate import evaluate
from insdif_cli.commands.learners import learners
from insdif_cli.commands.predict import predict
from insdif_cli.commands.prune import prune
from insdif_cli.commands.run import run
from insdif_cli.commands.signals import exit_interrupted
from insdif_cli.commands.splits import splits
from insdif_cli.commands.train import train
from insdif_cli.commands.verify import verify
from insdif_cli.errors import InputError, InsdifError


def _is_a_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to one an invalid argument."""
    is_so_on_windows = error.errno == errno.EINVAL and not (error.filename or sys.stdout.isatty())
    return error.errno == errno.EPIPE or (sys.platform == "win32" and is_so_on_windows)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # for a locale that lacks a letter
        try:
            return super().invoke(ctx)
        except (InsdifError, OSError, MemoryError) as error:
            if isinstance(error, OSError) and _is_a_closed_pipe(error):
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the last flush would fail too
                ctx.exit(1)
            click.echo(f"Error: {str(error) or 'out of memory.'}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            resumes = " Finished trials are kept, and the same command resumes."
            is_run = ctx.invoked_subcommand in ("run", "audit")
            click.echo(f"\nInterrupted.{resumes if is_run else ''}", err=True)
            exit_interrupted()

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    commands=[run, compare, audit, verify, splits, data, learners, train, evaluate, predict, prune],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="insdif")
def main() -> None:
    """Multi-label learning: check Zhang & Zhou's INSDIF paper (2007), put your own method beside
    today's baselines, or get a model from your own file.

    Start with `insdif run yeast`, then `insdif compare`.
    """
