"""Named arrays with a JSON header in one .npz file. Nothing in it is pickled."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from insdif_cli.files import atomic_writer

_HEADER = "header"


class DamagedError(Exception):
    """The file is not a whole archive."""


def write_archive(path: Path, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    encoded = np.frombuffer(json.dumps(header | {"arrays": sorted(arrays)}).encode(), np.uint8)
    with atomic_writer(path) as stream:
        np.savez(stream, allow_pickle=False, **{_HEADER: encoded}, **arrays)


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The header and the arrays. Reading each to its end verifies its checksum."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > path.stat().st_size:
                raise ValueError("its parts are larger than the whole")
            arrays = {
                name.removesuffix(".npy"): _array(archive, name) for name in archive.namelist()
            }
        header = json.loads(arrays.pop(_HEADER).tobytes())
        if header.pop("arrays") != sorted(arrays):
            raise ValueError("a part is missing")
    except Exception as error:  # zipfile and NumPy raise a dozen types for a damaged file
        raise DamagedError(f"{type(error).__name__}: {error}") from error
    return header, arrays


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1):
            raise ValueError(f"{name} is longer than its array")
    return array
