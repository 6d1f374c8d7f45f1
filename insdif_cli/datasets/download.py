"""Finding catalog files on disk, and fetching the missing ones."""

import logging
import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from insdif_cli.datasets import limits
from insdif_cli.datasets.catalog import Entry
from insdif_cli.errors import InputError
from insdif_cli.files import bundled, sha256_of, user_path

OnProgress = Callable[[str, int, int], None]  # the file, bytes so far, bytes in all (0: unknown)

_ATTEMPTS = 3
_PAUSE = 0.5
_TIMEOUTS = (4.0, 20.0)  # seconds to connect, and to wait for more data


class Source(NamedTuple):
    url: str
    sha256: str


@cache
def sources() -> dict[str, list[Source]]:
    listed = yaml.safe_load(Path(__file__).with_name("sources.yaml").read_bytes())
    return {name: [Source(**source) for source in copies] for name, copies in listed.items()}


def data_folder() -> Path:
    named = os.environ.get("INSDIF_DATA")
    return user_path(named) if named else _cache_folder()


def paths_of(entry: Entry) -> list[Path]:
    folder = _folder_for(entry)
    return [folder / name for name in entry.files]


def is_at_hand(entry: Entry) -> bool:
    return all(path.is_file() for path in paths_of(entry))


def fetch(entry: Entry, on_progress: OnProgress | None = None) -> list[Path]:
    """The paths of an entry's files, each checked against its SHA-256."""
    paths = paths_of(entry)
    for path in [] if entry.is_bundled else paths:
        if path.exists():
            _verify(path)
        else:
            _download(path, on_progress)
    return paths


def _cache_folder() -> Path:
    import pooch  # slow to import, and rarely needed

    return Path(pooch.os_cache("insdif"))


def _folder_for(entry: Entry) -> Path:
    """The data folder; or the cache, if that folder lacks the files and cannot take them."""
    if entry.is_bundled:
        return bundled("data")
    folder = data_folder()
    is_complete = all((folder / name).is_file() for name in entry.files)
    is_read_only = folder.is_dir() and not os.access(folder, os.W_OK)
    return _cache_folder() if is_read_only and not is_complete else folder


def _verify(path: Path) -> None:
    try:
        digest = sha256_of(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if digest not in [source.sha256 for source in sources()[path.name]]:
        raise InputError(
            f"{path} is cut, or is not the catalog's file: its SHA-256 differs. Remove it to "
            "download it again, or name it as a `path` to use it as it is."
        )


def _download(path: Path, on_progress: OnProgress | None) -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    failures = []
    for source in sources()[path.name]:
        for attempt in range(_ATTEMPTS):
            time.sleep(_PAUSE * attempt)
            meter = _Meter(path.name, on_progress)
            downloader = pooch.HTTPDownloader(meter, chunk_size=1 << 16, timeout=_TIMEOUTS)
            try:
                # pooch moves the file into place only once its hash is right.
                pooch.retrieve(source.url, source.sha256, path.name, path.parent, None, downloader)
                return
            except (requests.RequestException, ValueError) as error:
                reason, may_pass = _diagnose(error)
            except OSError as error:
                raise InputError(
                    f"Cannot save {path}: {error.strerror or error}. "
                    "Set INSDIF_DATA to a folder that can be written."
                ) from error
            if not may_pass:
                break
        failures.append(f"  {source.url}\n    ({reason})")
    raise InputError(
        f"{path.name} is missing and could not be downloaded. Get it from\n"
        + "\n".join(failures)
        + f"\nand save it as {path}, or set INSDIF_DATA to a folder that has it."
    )


def _diagnose(error: Exception) -> tuple[str, bool]:
    """Why a download failed, and whether trying the same address again may help."""
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"HTTP {status}", status >= 500 or status in (408, 429)
    if isinstance(error, _TooLargeError):
        return "far larger than the file should be", False
    if not isinstance(error, requests.RequestException):
        return "what arrived has the wrong SHA-256", True
    if error.args and hasattr(error.args[0], "reason"):  # no connection was ever made
        return "cannot connect", False
    return "the transfer stalled or was cut", True


class _TooLargeError(ValueError):
    pass


class _Meter:
    """The part of a progress bar that pooch calls."""

    def __init__(self, name: str, on_progress: OnProgress | None) -> None:
        self.total, self._done, self._name, self._on_progress = 0, 0, name, on_progress

    def update(self, size: int) -> None:
        self._done += size
        if self._done > limits.MAX_DOWNLOAD:
            raise _TooLargeError
        if self._on_progress:
            self._on_progress(self._name, self._done, self.total)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        pass
