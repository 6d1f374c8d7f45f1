"""Which runs `insdif compare` reads."""

from pathlib import Path

from insdif_cli.errors import InputError
from insdif_cli.experiment.folder import RESULTS
from insdif_cli.experiment.record import MANIFEST, Run, read_manifest, read_run
from insdif_cli.report.comparison import Comparison, check_finished, merge
from insdif_cli.report.published import PaperTable, paper_tables
from insdif_cli.report.verdicts import RECORD, obstacle_to


def named_runs(folders: list[Path]) -> list[Comparison]:
    runs = [read_run(folder) for folder in folders]
    for run in runs:
        check_finished(run)
    recorded = frozenset(f for f in folders if f.resolve().parent == RECORD.resolve())
    return merge(runs, recorded)


def the_papers_tables(strict: bool) -> list[Comparison]:
    """Tables 1 to 3 from the runs under results/, or else from the committed record.

    A run that cannot be used is an error if `strict`, and otherwise gets a note.
    """
    return [_own_or_recorded(table, strict) for table in paper_tables().values()]


def _own_or_recorded(table: PaperTable, strict: bool) -> Comparison:
    notes = []
    for folder in _candidates(table):
        try:
            run = _finished_run_of(table, folder)
        except InputError as error:
            if strict:
                raise
            notes.append(f"Passed over: {str(error).partition(' Missing ')[0]}")
            continue
        if run:
            (comparison,) = merge([run])
            if not (obstacle := obstacle_to(comparison, table)):
                break
            notes.append(f"Passed over {folder}: {obstacle}.")
    else:
        (comparison,) = named_runs([RECORD / table.name])
    comparison.notes += notes
    return comparison


def _candidates(table: PaperTable) -> list[Path]:
    """The folder of the table's own name, then the others from the newest."""
    manifests = sorted(RESULTS.glob(f"*/{MANIFEST}"), key=lambda path: -path.stat().st_mtime)
    return sorted((path.parent for path in manifests), key=lambda path: path.name != table.name)


def _finished_run_of(table: PaperTable, folder: Path) -> Run | None:
    try:
        if read_manifest(folder).config.paper_table != table.name:
            return None
    except InputError:
        if folder.name == table.name:
            raise
        return None  # nothing suggests that it is about this table
    run = read_run(folder)
    check_finished(run)
    return run
