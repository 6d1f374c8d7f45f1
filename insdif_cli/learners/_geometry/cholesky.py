"""Symmetric products and Cholesky factors, in panels that threads can share.

A matrix is in Fortran order, and only its lower triangle counts. BLAS is called by address, since
SciPy's wrappers hold the interpreter's lock and copy a panel. Panels also keep clear of OpenBLAS's
threaded symmetric product, which can crash above 15,000 columns.
"""

import ctypes
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address

from insdif_cli.arrays import Floats, row_blocks
from insdif_cli.learners._core import threads

_PANEL = 256


def add_products(matrix: Floats, rows: Floats, weight: float = 1.0) -> None:
    """Add `weight` times the dot products of `rows`, which is in Fortran order too."""

    def add(panel: slice) -> None:
        own, below = rows[panel], slice(panel.stop, None)
        _call("syrk", "L", "N", *own.shape, weight, own, 1.0, matrix[panel, panel])
        if len(rest := rows[below]):
            sizes = len(rest), *own.shape
            _call("gemm", "N", "T", *sizes, weight, rest, own, 1.0, matrix[below, panel])

    is_small = len(matrix) <= 2 * _PANEL  # then one call is a fifth quicker
    threads.for_each(add, _panels(len(matrix), 2 * _PANEL if is_small else _PANEL))


def factorise(matrix: Floats) -> bool:
    """Overwrite the matrix with its factor L. False if it is not positive definite."""
    for panel in _panels(len(matrix), 2 * _PANEL):
        corner, below, failed = matrix[panel, panel], slice(panel.stop, None), ctypes.c_int()
        _call("potrf", "L", len(corner), corner, failed)
        if failed.value:
            return False

        def divide(block: Floats, corner: Floats = corner) -> None:
            _call("trsm", "R", "L", "T", "N", *block.shape, 1.0, corner, block)

        column = matrix[below, panel]
        threads.for_each(divide, (column[rows] for rows in _panels(len(column))))
        add_products(matrix[below, below], column, -1.0)
    return True


def solve(factor: Floats, targets: Floats) -> Floats:
    """(L L')^-1 targets."""
    result = np.array(targets, factor.dtype, order="F")
    threads.for_each(
        lambda block: _call("potrs", "L", *block.shape, factor, block, ctypes.c_int()),
        (result[:, panel] for panel in _panels(result.shape[1])),
    )
    return result.astype(np.float64)


def quadratic_forms(factor: Floats, columns: Floats) -> Floats:
    """v' (L L')^-1 v for each column v. Overwrites `columns`, which is in Fortran order."""
    # OpenBLAS's triangular solve has half the speed of its product, so it gets only the corners.
    for panel in _panels(len(factor), _PANEL // 2):
        own, below = columns[panel], slice(panel.stop, None)
        _call("trsm", "L", "L", "N", "N", *own.shape, 1.0, factor[panel, panel], own)
        if len(rest := columns[below]):
            _call(
                "gemm", "N", "N", *rest.shape, len(own), -1.0, factor[below, panel], own, 1.0, rest
            )
    return np.einsum("ij,ij->j", columns, columns)


def inverse_diagonal(factor: Floats) -> Floats:
    """Of (L L')^-1."""

    def of(panel: slice) -> Floats:
        rest = factor[panel.start :, panel.start :]
        units = np.eye(len(rest), panel.stop - panel.start, dtype=factor.dtype, order="F")
        return quadratic_forms(rest, units)

    return np.concatenate(list(threads.mapped(of, _panels(len(factor)))))


def _panels(count: int, width: int = _PANEL) -> Iterator[slice]:
    return row_blocks(count, 1, width)


def _call(name: str, *arguments: Any) -> None:
    """Fortran takes each argument by address, and after a matrix the step between its columns."""
    dtype = next(each.dtype for each in arguments if isinstance(each, np.ndarray))
    real, addresses = np.ctypeslib.as_ctypes_type(dtype), list[Any]()
    for each in arguments:
        if isinstance(each, np.ndarray):
            assert each.dtype == dtype and (len(each) == 1 or each.strides[0] == each.itemsize)
            addresses.append(ctypes.c_void_p(each.ctypes.data))
            each = max(len(each), each.strides[1] // each.itemsize)
        if isinstance(each, int | float):
            each = ctypes.c_int(each) if isinstance(each, int) else real(each)
        addresses.append(each.encode() if isinstance(each, str) else ctypes.byref(each))
    _routine({"f": "s", "d": "d"}[dtype.char] + name)(*addresses)


@cache
def _routine(name: str) -> Any:
    library = "lapack" if name[1:].startswith("po") else "blas"
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    return ctypes.CFUNCTYPE(None)(address)
