"""NumPy's and SciPy's arrays as the library takes them, copied only where it cannot."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse

Vectors = NDArray[np.float64]


class Sparse(Protocol):
    """A SciPy sparse matrix or array in any format."""

    def tocsr(self) -> Any: ...


class Rows(NamedTuple):
    """The members of `nestchol_matrix`."""

    n: int
    offsets: NDArray[Any]
    indices: NDArray[Any]
    values: Vectors
    offset_bits: int
    index_bits: int
    one_triangle: bool


def _reals(values: ArrayLike, name: str) -> Vectors:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return np.require(array, np.float64, ["F", "A", "E"])


def _integers(array: NDArray[Any]) -> NDArray[Any]:
    return np.require(array, np.int32 if array.dtype == np.int32 else np.int64, ["C", "A"])


def as_rows(matrix: Any, one_triangle: bool) -> Rows:
    """A symmetric matrix's columns are its rows, so CSC needs no conversion either."""
    if not issparse(matrix):
        raise TypeError(f"A must be a SciPy sparse matrix or array, not {type(matrix).__name__}")
    n = matrix.shape[0]
    if matrix.shape != (n, n):
        raise ValueError(f"A must be square, not of shape {matrix.shape}")
    a = matrix if matrix.format in ("csr", "csc") else matrix.tocsr()
    offsets, indices = _integers(a.indptr), _integers(a.indices)
    bits = 8 * offsets.itemsize, 8 * indices.itemsize
    return Rows(n, offsets, indices, _reals(a.data, "A"), *bits, one_triangle)


def as_columns(values: ArrayLike, name: str, n: int | None = None) -> tuple[Vectors, int]:
    """One vector or the columns of a matrix, one after another in memory, and their count.

    The transpose of the result is the C-contiguous buffer that the extension asks for.
    """
    array = _reals(values, name)
    if array.ndim not in (1, 2) or n not in (None, len(array)):
        rows = "n" if n is None else n
        raise ValueError(f"{name} must have shape ({rows},) or ({rows}, k), not {array.shape}")
    return array, array.shape[1] if array.ndim == 2 else 1


def as_partition(values: ArrayLike) -> NDArray[np.int32]:
    """A part's number for each unknown."""
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "biu":
        raise TypeError("partition must be a one-dimensional array of integers")
    part: NDArray[np.int32] = np.require(array, np.int32, ["C", "A"])
    if not np.array_equal(part, array):
        raise ValueError("the numbers in partition must fit in 32 bits")
    return part
