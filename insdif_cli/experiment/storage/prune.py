"""Dropping the stored trials that a run's table no longer uses."""

from pathlib import Path

from insdif_cli.errors import InputError, counted
from insdif_cli.experiment.storage.folder import holding
from insdif_cli.experiment.storage.manifest import read_manifest
from insdif_cli.experiment.storage.run import missing_from, read_run
from insdif_cli.experiment.storage.trials import TrialStore


def prune(folder: Path, dry_run: bool) -> list[int]:
    """Delete the unused trials, and return the size of each in bytes."""
    read_manifest(folder)  # so that nothing is made in a folder that is not a run's
    store = TrialStore(folder)
    if not store.folder.is_dir():
        return []
    with holding(folder):
        run = read_run(folder)
        # After a kill, metrics.csv may lack trials that are stored and wanted.
        if missing := missing_from(run):
            raise InputError(
                f"{folder} lacks {counted(len(missing), 'trial')}, so it is not clear which are "
                "unused. Finish the run first, or take the failing method out of its config."
            )
        unused = [store.path(key) for key in set(store.keys()) - set(run.results.trial)]
        sizes = [path.stat().st_size for path in unused]
        if not dry_run:
            for path in unused:
                path.unlink()
    return sizes
