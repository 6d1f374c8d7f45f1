"""Bring the records in results/reference up to date: `python -m docs.rerun [NAME]...`"""

import shutil
from pathlib import Path

import click

from docs.pages import ROOT
from insdif_cli import run
from insdif_cli.commands.output import Status
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.storage.folder import RECORD
from insdif_cli.experiment.storage.manifest import MANIFEST, Manifest
from insdif_cli.experiment.storage.run import METRICS_FILE, PLACE, SPLITS, read_run
from insdif_cli.metrics.definition import recorded
from insdif_cli.model.settings import plain

CONFIGS = sorted(path.stem for path in (ROOT / "configs").glob("*.yaml"))
_FILES = MANIFEST, SPLITS, METRICS_FILE


def is_current(config: str | Path, record: Path) -> bool:
    """Whether a run today would have the same trials, metrics and description as the record."""
    try:
        stored = read_run(record)
    except InputError:  # there is none yet, or its replacement was interrupted
        return False
    plan = Plan(load_config(config), record)
    return (
        stored.results.set_index(PLACE).trial.to_dict() == plan.keys
        and set(recorded()) <= set(stored.results)
        and _described(stored.manifest) == _described(plan.description[0])
    )


def _described(manifest: Manifest) -> object:
    return plain(manifest.model_dump(include={"version", "config", "datasets", "learners"}))


def rerun(config: str | Path, record: Path, workshop: Path) -> None:
    """Run the config in the workshop, and replace the record only once that has finished.

    The trials stay in the workshop. So a stopped run resumes, and configs share what is equal.
    """
    for name in _FILES:
        (workshop / name).unlink(missing_ok=True)
    run(config, out=workshop)
    record.mkdir(parents=True, exist_ok=True)
    (record / METRICS_FILE).unlink(missing_ok=True)  # it goes first, and comes back last
    for name in _FILES:
        (workshop / name).replace(record / name)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(CONFIGS), metavar="[NAME]...")
@click.option("--all", "takes_all", is_flag=True, help="Rewrite the current records too.")
@click.option("--dry-run", is_flag=True, help="Only say which records are current.")
def main(names: tuple[str, ...], takes_all: bool, dry_run: bool) -> None:
    """Rerun the records that are out of date: all of them, or those that are named."""
    workshop = ROOT / "results/.reference"
    with Status() as status:
        for name in names or CONFIGS:
            record = RECORD / name
            try:
                is_skipped = not takes_all and is_current(name, record)
                status.note(f"The record {name} is {'current' if is_skipped else 'due'}.")
                if not (is_skipped or dry_run):
                    rerun(name, record, workshop)
            except InsdifError as error:
                raise click.ClickException(str(error)) from error
    if workshop.exists() and not (names or dry_run):  # no other record is left to share its trials
        shutil.rmtree(workshop)


if __name__ == "__main__":
    main()
