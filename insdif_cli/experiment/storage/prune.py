"""Dropping the stored trials that a run's table no longer uses."""

from pathlib import Path

from insdif_cli.errors import InputError, counted
from insdif_cli.experiment.storage.folder import holding
from insdif_cli.experiment.storage.manifest import read_manifest
from insdif_cli.experiment.storage.run import missing_from, read_run
from insdif_cli.experiment.storage.trials import TrialStore


def prune(folder: Path, dry_run: bool) -> list[int]:
    """Delete the unused trials, and return the size of each in bytes."""
    # First, so that nothing is made in a folder that is not a run's.
    if read_manifest(folder).is_study:
        raise InputError(f"{folder} is a study, which shares its trials. Prune its whole run.")
    store = TrialStore(folder)
    if not store.folder.is_dir():
        return []
    with holding(folder):
        run = read_run(folder)
        runs = [run, *run.studies]
        # After a kill, metrics.csv may lack trials that are stored and wanted.
        if missing := [place for each in runs for place in missing_from(each)]:
            raise InputError(
                f"{folder} lacks {counted(len(missing), 'trial')}, so it is not clear which are "
                "unused. Finish the run first, or take the failing method out of its config."
            )
        used = {key for each in runs for key in each.results.trial}
        unused = [store.path(key) for key in set(store.keys()) - used]
        sizes = [path.stat().st_size for path in unused]
        if not dry_run:
            for path in unused:
                path.unlink()
    return sizes
