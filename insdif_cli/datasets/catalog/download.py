"""Finding catalog files on disk, and fetching the missing ones."""

import logging
import os
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import yaml

from insdif_cli.datasets import limits
from insdif_cli.datasets.catalog.entries import CatalogEntry
from insdif_cli.errors import InputError
from insdif_cli.files import bundled, cache_folder, sha256_of, user_path
from insdif_cli.progress import report_progress

_RETRIES = 2
_PROXY = {407: ": the proxy wants a login; check HTTPS_PROXY"}
_LONGEST_WAIT = 60  # seconds, whatever a server's Retry-After asks
_TIMEOUTS = (4.0, 20.0)  # seconds to connect, and to wait for more data


class Mirror(NamedTuple):
    url: str
    sha256: str


@cache
def sources() -> dict[str, list[Mirror]]:
    listed = yaml.safe_load(Path(__file__).with_name("sources.yaml").read_bytes())
    return {name: [Mirror(**source) for source in copies] for name, copies in listed.items()}


def data_folder() -> Path:
    named = os.environ.get("INSDIF_DATA")
    return user_path(named) if named else cache_folder()


def paths_of(entry: CatalogEntry) -> list[Path]:
    folder = _folder_for(entry)
    return [folder / name for name in entry.files]


def is_at_hand(entry: CatalogEntry) -> bool:
    return all(path.is_file() for path in paths_of(entry))


def fetch(entry: CatalogEntry) -> list[Path]:
    """Return the paths of an entry's files, each checked against its SHA-256."""
    paths = paths_of(entry)
    if entry.is_bundled:
        return paths
    for path in paths:
        if path.exists():
            _verify(path)
        else:
            _download(path)
    return paths


def _folder_for(entry: CatalogEntry) -> Path:
    """Return the data folder; or the cache, if that folder lacks the files and cannot take them."""
    if entry.is_bundled:
        return bundled("data")
    folder = data_folder()
    is_complete = all((folder / name).is_file() for name in entry.files)
    is_read_only = folder.is_dir() and not os.access(folder, os.W_OK)
    return cache_folder() if is_read_only and not is_complete else folder


def _verify(path: Path) -> None:
    try:
        digest = sha256_of(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if digest not in [source.sha256 for source in sources()[path.name]]:
        raise InputError(
            f"{path} is truncated, or is not the catalog's file: its SHA-256 differs. Remove it to "
            "download it again, or name it as a `path` to use it as it is."
        )


class _FinalError(Exception):
    """A failure that trying the same address again would not mend."""


def _download(path: Path) -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    failures = []
    transfer = partial(_transfer, path.name)
    for url, sha256 in sources()[path.name]:
        # pooch retries a broken transfer, and moves the file into place once its hash is right.
        copy = pooch.Pooch(path.parent, "", {path.name: sha256}, {path.name: url}, _RETRIES)
        try:
            copy.fetch(path.name, downloader=transfer)
            return
        except _FinalError as error:
            reason = str(error)
        except requests.RequestException:
            reason = "the transfer stalled or was truncated"
        except ValueError:
            reason = "what arrived has the wrong SHA-256"
        except OSError as error:
            fix = "Set INSDIF_DATA to a folder that can be written."
            raise InputError(f"Cannot save {path}: {error.strerror or error}. {fix}") from error
        failures.append(f"  {url}\n    ({reason})\n")
    raise InputError(
        f"{path.name} is missing and could not be downloaded. Get it from\n{''.join(failures)}"
        f"and save it as {path}, or set INSDIF_DATA to a folder that has it."
    )


def _transfer(name: str, url: str, target: str, _: object) -> None:
    import requests
    from urllib3 import Retry

    busy = Retry(
        _RETRIES, connect=0, other=0, status_forcelist=(408, 429, *range(500, 600)),
        backoff_factor=0.5, raise_on_status=False, retry_after_max=_LONGEST_WAIT,
    )  # fmt: skip
    with requests.Session() as session:
        session.mount(
            url.partition(":")[0] + "://", requests.adapters.HTTPAdapter(max_retries=busy)
        )
        try:
            response = session.get(url, stream=True, timeout=_TIMEOUTS)
        except requests.exceptions.SSLError as error:
            fix = "behind a proxy that inspects traffic, set REQUESTS_CA_BUNDLE"
            raise _FinalError(f"its certificate or TLS handshake was refused; {fix}") from error
        except requests.exceptions.ProxyError as error:
            raise _FinalError("the proxy failed or refused; check HTTPS_PROXY") from error
        except requests.ConnectionError as error:
            raise _FinalError("cannot connect") from error
        if not response.ok:
            raise _FinalError(f"HTTP {response.status_code}{_PROXY.get(response.status_code, '')}")
        Path(target).unlink()  # only its owner could read it, and a data folder may be shared
        with Path(target).open("xb") as file:
            for chunk in response.iter_content(1 << 16):
                file.write(chunk)
                if file.tell() > limits.MAX_DOWNLOAD:
                    raise _FinalError("far larger than the file should be")
                done = file.tell()
                total = int(response.headers.get("Content-Length", 0))
                amount = f"{done / 1e6:.1f} MB"
                report_progress(f"Downloading {name}", min(done, total), total, amount)
