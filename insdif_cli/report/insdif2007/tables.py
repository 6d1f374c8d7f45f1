"""INSDIF's paper: the runs that stand for its tables."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from insdif_cli.analysis.comparison import Comparison, UnfinishedError, identities
from insdif_cli.analysis.published import PublishedTable, read_papers, tables_of
from insdif_cli.analysis.significance import Testing
from insdif_cli.analysis.verdicts import obstacle_to
from insdif_cli.errors import InputError
from insdif_cli.experiment.editions import RECORD
from insdif_cli.experiment.storage.folder import RESULTS
from insdif_cli.experiment.storage.manifest import MANIFEST, read_manifest
from insdif_cli.experiment.storage.run import Run, missing_from, read_run
from insdif_cli.files import bundled

TITLE = "Reproducing INSDIF"
LEARNER = "insdif"


@cache
def paper_tables() -> dict[str, PublishedTable]:
    """By the name that a config's `paper_table` gives."""
    papers = read_papers([bundled("published") / "insdif2007.yaml"])
    return {table.name: table for table in tables_of(papers)}


def named_by_runs(comparison: Comparison) -> dict[PublishedTable, list[str]]:
    """Return each table that one of the runs names, with that run's data sets."""
    found: dict[PublishedTable, list[str]] = {}
    for run in comparison.runs:
        names = (comparison.names[each] for each in identities(run).values())
        datasets = [name for name in names if name in comparison.datasets]
        if datasets and (table := paper_tables().get(run.manifest.config.paper_table or "")):
            found.setdefault(table, datasets)
    return found


def testing_for(comparison: Comparison, testing: Testing) -> Testing:
    """The paper's tables keep its own test, as does any over its Yahoo sets, which are alike."""
    datasets = list(comparison.datasets.values())
    named = {run.manifest.config.paper_table for run in comparison.runs}
    for name, table in paper_tables().items():
        if (named == {name} or table.paper.means_over) and not obstacle_to(datasets, table):
            return replace(testing, test=testing.test or table.paper.test)
    return testing


def own_or_recorded(table: PublishedTable, strict: bool) -> tuple[Run, list[str]]:
    """Return the table's run under results/, or else the committed record; and notes on those
    passed over.

    A run that cannot be read is an error if `strict`.
    """
    manifests = sorted(RESULTS.glob(f"*/{MANIFEST}"), key=lambda path: -path.stat().st_mtime)
    notes = []
    # The folder of the table's own name, then the others from the newest.
    for folder in sorted((path.parent for path in manifests), key=lambda f: f.name != table.name):
        try:
            run = _finished_run_of(table, folder)
        except InputError as error:
            if strict:
                raise
            notes.append(f"Passed over: {getattr(error, 'summary', error)}")
            continue
        if run and (obstacle := obstacle_to(run.manifest.datasets, table)):
            notes.append(f"Passed over {folder}: {obstacle}.")
        elif run:
            return run, notes
    return read_run(RECORD / table.name), notes


def _finished_run_of(table: PublishedTable, folder: Path) -> Run | None:
    try:
        if read_manifest(folder).config.paper_table != table.name:
            return None
    except InputError:
        if folder.name == table.name:
            raise
        return None  # nothing suggests that it is about this table
    if missing_from(run := read_run(folder)):
        raise UnfinishedError(run)
    return run
