"""The runs that a bare `insdif compare` shows."""

from pathlib import Path

from insdif_cli.errors import InputError
from insdif_cli.experiment.storage.folder import RECORD, RESULTS
from insdif_cli.experiment.storage.manifest import MANIFEST, read_manifest
from insdif_cli.experiment.storage.run import Run, missing_from, read_run
from insdif_cli.report.comparison import UnfinishedError
from insdif_cli.report.paper.published import PaperTable
from insdif_cli.report.paper.verdicts import obstacle_to


def own_or_recorded(table: PaperTable, strict: bool) -> tuple[Run, list[str]]:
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


def _finished_run_of(table: PaperTable, folder: Path) -> Run | None:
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
