"""Choosing a run folder, and holding it for one run at a time."""

import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from insdif_cli.errors import InputError, InsdifError, listing
from insdif_cli.experiment.storage.manifest import (
    MANIFEST,
    DamagedManifestError,
    Manifest,
    read_manifest,
)
from insdif_cli.experiment.storage.run import METRICS_FILE, SPLITS
from insdif_cli.experiment.storage.trials import TrialStore
from insdif_cli.files import check_closed
from insdif_cli.partial_files import PARTIAL_SUFFIX, remove_abandoned

RESULTS = Path("results")
_LOCK = ".insdif.lock"
_WAY_OUT = "Choose another folder with --out, or pass --force to write there."


def default_folder(name: str) -> Path:
    """Return results/<name>, with whatever a path would interpret replaced."""
    safe = re.sub(r'[/\\:*?"<>|]|^[.\s]|[.\s]$', "_", name)
    safe = safe.encode()[:200].decode(errors="ignore")
    if safe.lower() == "reference":
        raise InputError("results/reference holds the committed record. Rename the experiment.")
    return RESULTS / safe


def check_is_ours(folder: Path, manifest: Manifest, force: bool) -> None:
    """Refuse a folder that holds other files or another experiment."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder.")
    for name in (MANIFEST, SPLITS, METRICS_FILE):
        check_closed(folder / name)
    contents = [path.name for path in folder.glob("*") if not _is_scaffolding(path)]
    if force or not contents:
        return
    has_trials = manifest.is_study or any(TrialStore(folder).folder.glob("*.npz"))
    if MANIFEST not in contents:
        if has_trials and set(contents) <= {"trials", SPLITS, METRICS_FILE}:
            return
        raise InputError(f"{folder} holds other files ({listing(sorted(contents), 3)}). {_WAY_OUT}")
    try:
        there = read_manifest(folder)
    except InputError as error:
        if has_trials and isinstance(error, DamagedManifestError):
            return  # each trial proves for itself what it is of
        raise InputError(f"{error} {_WAY_OUT}") from error
    if there.is_study and manifest.is_study:
        return
    names, own_names = ({each.plain_name for each in m.datasets} for m in (there, manifest))
    if there.config.name != manifest.config.name or not names & own_names:
        raise InputError(
            f"{folder} holds another experiment, {there.config.name!r} on "
            f"{listing(sorted(names), 3)}. {_WAY_OUT}"
        )


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Lock the folder. The system frees the lock however this process ends."""
    lock = FileLock(folder / _LOCK)
    trials = TrialStore(folder).folder
    try:
        trials.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            logging.getLogger(__name__).warning(
                f"Another run is using {folder}. Waiting for it to end."
            )
            lock.acquire()
    except OSError as error:
        raise InsdifError(f"Cannot write to {folder}: {error.strerror}.") from error
    try:
        for place in (folder, trials):
            remove_abandoned(place)
        for scratch in folder.glob(f".*{PARTIAL_SUFFIX}/"):  # of a killed run's workers
            shutil.rmtree(scratch)
        yield
    finally:
        lock.release()


def _is_scaffolding(path: Path) -> bool:
    """Whether it was left by a run that was killed before its manifest, or by a file browser."""
    is_empty_store = path.name == "trials" and path.is_dir() and not any(path.iterdir())
    return is_empty_store or path.name in (_LOCK, ".DS_Store") or path.suffix == PARTIAL_SUFFIX
