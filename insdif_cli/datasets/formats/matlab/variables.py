"""The numeric variables of a MATLAB file, of version 7.3 (HDF5) or earlier."""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import scipy  # loads scipy.io on first use
from scipy import sparse

from insdif_cli.arrays import Matrix, canonical_csr, check_structure
from insdif_cli.datasets import limits
from insdif_cli.datasets.source import File, damage_reported
from insdif_cli.errors import InputError

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_NUMERIC_CLASSES = {"double", "single", "logical", "sparse", *_INTEGERS}
_COMPRESSED = 15
_COMPLEX_FLAG = 0x800
_SPARSE_CLASS = 5
_FUNCTION_CLASS = 16
_HEADER_SIZE = 128
_PIECE = 1 << 15
_NUMBER_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}


class MatFile:
    def __init__(self, source: File) -> None:
        self.path = source.path
        self._content = source.content
        self._unpacked = 0
        self._struct = ""  # in an HDF5 file, that whose fields are taken for the variables
        self._is_hdf5 = HDF5_SIGNATURE in (self._content[:8], self._content[512:520])
        with self._damage_reported():
            if self._is_hdf5:
                with self._hdf5() as file:
                    self.names = [name for name in file if not name.startswith("#")]
            else:
                self._elements = self._split_elements()
                self.names = [name for name in self._elements if not name.startswith("__")]
            if len(self.names) == 1 and self._class_of(self.names[0]) == "struct":
                self._open_struct(self.names[0])

    def _open_struct(self, name: str) -> None:
        """The fields of a file's only variable stand for its variables."""
        if self._is_hdf5:
            with self._hdf5() as file:
                self.names = list(self._own_node(file, name))
            self._struct = name
        else:
            self._elements = dict(self._fields_of(name))
            self.names = list(self._elements)

    def _fields_of(self, name: str) -> Iterator[tuple[str, tuple[io.BytesIO, str]]]:
        """Yield each as a file of its own. A field is a variable that lacks only its name."""
        element = self._elements[name][0].getbuffer()[_HEADER_SIZE:]
        start = self._after_parts(name, element, 2)  # its shape and its name
        (width,) = struct.unpack_from(self._order + "I", element, start + 4)
        kind, size = struct.unpack_from(self._order + "II", element, start + 8)
        size, first = (kind >> 16, start + 12) if kind > 0xFFFF else (size, start + 16)
        position = self._after_parts(name, element, 4)
        for at in range(first, first + size, width):
            field = bytes(element[at : at + width]).rstrip(b"\0")
            kind, size = struct.unpack_from(self._order + "II", element, position)
            member = element[position : position + 8 + size]
            position += 8 + size
            if size:
                name_at = self._after_parts(name, member, 1)
                named = (
                    struct.pack(self._order + "II", 1, len(field)) + field + bytes(-len(field) % 8)
                )
                body = bytes(member[8:name_at]) + named + bytes(member[name_at + 8 :])
                tag = struct.pack(self._order + "II", kind, len(body))
                yield from self._described([tag + body])
        if position < len(element):
            raise InputError(f"{self.path}: {name!r} is an array of structs. Save one of them.")

    def is_numeric(self, name: str) -> bool:
        return self._class_of(name) in _NUMERIC_CLASSES

    def _class_of(self, name: str) -> str:
        if not self._is_hdf5:
            return self._elements[name][1]
        with self._damage_reported(), self._hdf5() as file:
            return _hdf5_class(self._variable(file, name))

    def matrix(self, name: str) -> Matrix:
        """Return a variable as floats, dense or CSR."""
        with self._damage_reported():
            value = self._from_hdf5(name) if self._is_hdf5 else self._from_element(name)
            return self._as_floats(name, value)

    def is_cell(self, name: str) -> bool:
        return self._class_of(name) == "cell"

    def cell(self, name: str) -> list[Matrix]:
        """Return the matrices in a cell array."""
        with self._damage_reported():
            values = self._cell_from_hdf5(name) if self._is_hdf5 else self._cell_from_element(name)
            return [self._as_floats(f"{name}{{{at}}}", each) for at, each in enumerate(values, 1)]

    def _as_floats(self, name: str, value: Any) -> Matrix:
        if value is None or value.ndim != 2 or value.dtype.kind not in "biuf":
            raise InputError(f"{self.path}: {name!r} is not a matrix of real numbers.")
        if not sparse.issparse(value):
            # MATLAB stores whole numbers in the smallest type, where arithmetic overflows.
            return np.asarray(value, dtype=np.float64)
        limits.check_count(self.path, max(value.shape), limits.MAX_FEATURES, "rows or columns")
        check_structure(value)
        return canonical_csr(value)

    @contextmanager
    def _damage_reported(self) -> Iterator[None]:
        kind = "a MATLAB file of version 5 or later"
        with damage_reported(self.path, kind), warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            yield

    def _split_elements(self) -> dict[str, tuple[io.BytesIO, str]]:
        """Return each variable as an uncompressed file of its own, with its class."""
        content = memoryview(self._content)
        position = _HEADER_SIZE
        elements: dict[str, tuple[io.BytesIO, str]] = {}
        self._order = {b"IM": "<", b"MI": ">"}[self._content[_HEADER_SIZE - 2 : _HEADER_SIZE]]
        while position < len(content):
            kind, size = struct.unpack_from(self._order + "II", content, position)
            element = content[position : position + 8 + size]
            if len(element) < 8 + size:
                raise EOFError("it ends inside a variable")
            position += 8 + size
            pieces = self._inflate(element[8:]) if kind == _COMPRESSED else [element]
            elements.update(self._described(pieces))
        return elements

    def _described(self, pieces: Iterable[Any]) -> Iterator[tuple[str, tuple[io.BytesIO, str]]]:
        """Yield the variable of these bytes, by its name."""
        file = io.BytesIO()
        file.write(self._content[:_HEADER_SIZE])
        file.writelines(pieces)
        # A string, a table or another object has no shape, which SciPy takes for damage.
        (flags,) = struct.unpack_from(self._order + "I", file.getbuffer(), _HEADER_SIZE + 16)
        if flags & 0xFF < _FUNCTION_CLASS:
            for name, _, matlab_class in scipy.io.whosmat(io.BytesIO(file.getbuffer()[:4096])):
                yield name, (file, matlab_class)

    def _inflate(self, packed: memoryview) -> Iterator[bytes]:
        """Unpack in small pieces, so that the limit applies early and nothing large is copied."""
        inflater = zlib.decompressobj()
        packed_size = self.path.stat().st_size
        for start in range(0, len(packed), _PIECE):
            piece = inflater.decompress(packed[start : start + _PIECE])
            self._unpacked += len(piece)
            limits.check_compression_ratio(self.path, packed_size, self._unpacked)
            yield piece
        if not inflater.eof:
            raise EOFError("a compressed variable is truncated")

    def _from_element(self, name: str) -> Any:
        file, matlab_class = self._elements[name]
        element = file.getbuffer()[_HEADER_SIZE:]
        if matlab_class not in _NUMERIC_CLASSES or not self._is_real_matrix(name, element):
            return None
        return scipy.io.loadmat(file, spmatrix=False)[name]

    def _cell_from_element(self, name: str) -> list[Any]:
        file, _ = self._elements[name]
        element = file.getbuffer()[_HEADER_SIZE:]
        position = self._after_parts(name, element, 2)  # its shape and its name
        n_members = 0
        while position < len(element):
            _, size = struct.unpack_from(self._order + "II", element, position)
            member = element[position : position + 8 + size]
            n_members += 1
            if not size or not self._is_real_matrix(name, member):
                raise InputError(
                    f"{self.path}: the cell {name!r} holds other things than matrices."
                )
            position += 8 + size
        if n_members != math.prod(scipy.io.whosmat(io.BytesIO(file.getbuffer()[:4096]))[0][1]):
            raise ValueError(f"{name} has another size than it states")
        return list(scipy.io.loadmat(file, spmatrix=False)[name].ravel("F"))

    def _is_real_matrix(self, name: str, element: memoryview) -> bool:
        (flags,) = struct.unpack_from(self._order + "I", element, 16)
        if not _SPARSE_CLASS <= flags & 0xFF < _FUNCTION_CLASS or flags & _COMPLEX_FLAG:
            return False
        self._after_parts(name, element, 5 if flags & 0xFF == _SPARSE_CLASS else 3)
        return True

    def _after_parts(self, name: str, element: memoryview, count: int) -> int:
        """Return where they end. SciPy trusts each one's type, and a wrong one crashes Python."""
        position = 24
        for _ in range(count):
            kind, size = struct.unpack_from(self._order + "II", element, position)
            is_small = kind > 0xFFFF
            position += 8 if is_small else 8 + size + -size % 8
            if kind & 0xFFFF not in _NUMBER_TYPES or position > len(element) + 7:
                raise ValueError(f"{name} has a part of unknown type or size")
        return position

    def _hdf5(self) -> Any:
        import h5py  # slow to import, and rarely needed

        return h5py.File(io.BytesIO(self._content))

    def _from_hdf5(self, name: str) -> Any:
        with self._hdf5() as file:
            return self._hdf5_matrix(self._variable(file, name))

    def _cell_from_hdf5(self, name: str) -> list[Any]:
        with self._hdf5() as file:
            references = self._hdf5_array(self._variable(file, name)).ravel()
            return [self._hdf5_matrix(file[reference]) for reference in references]

    def _hdf5_matrix(self, node: Any) -> Any:
        if _hdf5_class(node) not in _NUMERIC_CLASSES:
            return None
        if "MATLAB_sparse" not in node.attrs:
            return self._hdf5_array(node).T if hasattr(node, "shape") else None
        data, rows, starts = (
            self._hdf5_array(self._own_node(node, part)) if part in node else np.empty(0, int)
            for part in ("data", "ir", "jc")
        )
        shape = int(node.attrs["MATLAB_sparse"]), len(starts) - 1
        return sparse.csc_matrix((data, rows.astype(int), starts.astype(int)), shape)

    def _variable(self, file: Any, name: str) -> Any:
        return self._own_node(file[self._struct] if self._struct else file, name)

    def _own_node(self, group: Any, name: str) -> Any:
        if type(group.get(name, getlink=True)).__name__ != "HardLink":
            raise InputError(f"{self.path}: {name!r} is a link to data elsewhere.")
        return group[name]

    def _hdf5_array(self, node: Any) -> Any:
        if node.external or node.is_virtual:
            raise InputError(f"{self.path}: {node.name} is a link to data elsewhere.")
        size = math.prod(node.shape) * node.dtype.itemsize
        limits.check_compression_ratio(self.path, self.path.stat().st_size, size)
        return node[()]


def _hdf5_class(node: Any) -> str:
    return np.bytes_(node.attrs.get("MATLAB_class", b"double")).decode()
