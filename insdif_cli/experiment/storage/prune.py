"""Dropping the stored trials that a run's table no longer uses."""

import re
from pathlib import Path

from insdif_cli.errors import InputError, counted
from insdif_cli.experiment.storage.folder import holding
from insdif_cli.experiment.storage.manifest import read_manifest
from insdif_cli.experiment.storage.run import missing_from, read_run
from insdif_cli.experiment.storage.trials import TrialStore


def prune(folder: Path, dry_run: bool) -> list[int]:
    """The size in bytes of each trial that is dropped, or would be."""
    read_manifest(folder)  # so that nothing is made in a folder that is not a run's
    store = TrialStore(folder).folder
    if not store.is_dir():
        return []
    with holding(folder):
        run = read_run(folder)
        # After a kill, metrics.csv may lack trials that are stored and wanted.
        if missing := missing_from(run):
            raise InputError(
                f"{folder} lacks {counted(len(missing), 'trial')}, so it is not clear which are "
                "unused. Finish the run first, or take the failing column out of its config."
            )
        ours = (path for path in store.glob("*.npz") if re.fullmatch(r"[0-9a-f]{32}", path.stem))
        unused = set(ours) - {store / f"{key}.npz" for key in run.results.trial}
        sizes = [path.stat().st_size for path in unused]
        for path in () if dry_run else unused:
            path.unlink()
    return sizes
