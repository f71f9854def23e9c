"""Matrices in PETSc's binary format: big-endian, with int32 and float64."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from scipy import sparse
from scipy.io import mmwrite

MATRIX_CLASS = 1211216
ROUND_TRIP_DIGITS = 17


@contextmanager
def whole(path: Path) -> Iterator[BinaryIO]:
    """A file that takes its name once it is complete, so that a cache never holds half of one."""
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        yield file
    partial.replace(path)


def write_matrix(path: Path, a: sparse.csr_matrix) -> None:
    """Write both triangles of `a`, with sorted rows."""
    a.sum_duplicates()
    with whole(path) as file:
        for integers in ([MATRIX_CLASS, *a.shape, a.nnz], np.diff(a.indptr), a.indices):
            np.asarray(integers, dtype=">i4").tofile(file)
        a.data.astype(">f8").tofile(file)


def save(path: Path, a: sparse.csr_matrix) -> None:
    """Write `a` as Matrix Market if the name ends in .mtx, and otherwise for PETSc; and say so."""
    if path.suffix == ".mtx":
        with whole(path) as file:
            mmwrite(file, a, precision=ROUND_TRIP_DIGITS, symmetry="symmetric")
    else:
        write_matrix(path, a)
    print(f"{path}: n = {a.shape[0]}, nnz = {a.nnz}")
