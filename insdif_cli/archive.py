"""Named arrays and CSR matrices, with a JSON header, in one .npz file. Nothing is pickled."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import check_structure
from insdif_cli.files import atomic_writer

_HEADER = "header"
_CSR_PARTS = ("data", "indices", "indptr", "shape")


class DamagedError(Exception):
    """The file is not a whole archive."""


def write_archive(path: Path, header: dict[str, Any], values: dict[str, Any]) -> None:
    """A value of None is left out."""
    arrays: dict[str, Any] = {}
    for name, value in values.items():
        if sparse.issparse(value):
            arrays |= {f"{name}.{part}": getattr(value, part) for part in _CSR_PARTS}
        elif value is not None:
            arrays[name] = value
    if objects := [name for name, each in arrays.items() if np.asarray(each).dtype.hasobject]:
        raise ValueError(f"{objects[0]} holds Python objects, which NumPy would pickle.")
    encoded = np.frombuffer(json.dumps(header | {"arrays": sorted(arrays)}).encode(), np.uint8)
    arrays = {_HEADER: encoded} | arrays
    with atomic_writer(path) as stream:
        np.savez(stream, **arrays)


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the header and the arrays. Reading each to its end verifies its checksum."""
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
        for name in [key.removesuffix(".indptr") for key in arrays if key.endswith(".indptr")]:
            *parts, shape = (arrays.pop(f"{name}.{part}") for part in _CSR_PARTS)
            arrays[name] = sparse.csr_matrix(tuple(parts), shape=tuple(shape))
            check_structure(arrays[name])
    except Exception as error:  # zipfile and NumPy raise a dozen types for a damaged file
        raise DamagedError(f"{type(error).__name__}: {error}") from error
    return header, {name: each if each.ndim else each.item() for name, each in arrays.items()}


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1):
            raise ValueError(f"{name} is longer than its array")
    return array
