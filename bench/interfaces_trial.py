"""One timed trial in Python, printed as one line of JSON: interfaces_trial.py TRIAL ARGUMENT.

nestchol and pyamg live in different interpreters, so each trial imports its own solver.
"""

from __future__ import annotations

import json
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

from problems.files import MATRIX_CLASS

TOLERANCE = 1e-8
Vectors = NDArray[np.float64]
Figures = dict[str, float]


def read_matrix(path: str) -> sparse.csr_matrix:
    """A matrix in PETSc's binary format."""
    with Path(path).open("rb") as file:
        kind, n, _, entries = np.fromfile(file, ">i4", 4)
        if kind != MATRIX_CLASS:
            sys.exit(f"{path} is not a PETSc matrix")
        offsets = np.append(0, np.fromfile(file, ">i4", n).cumsum())
        indices = np.fromfile(file, ">i4", entries).astype(np.int32)
        values = np.fromfile(file, ">f8", entries).astype(np.float64)
    return sparse.csr_matrix((values, indices, offsets), shape=(n, n))


def right_sides(a: sparse.csr_matrix, count: int) -> Vectors:
    """Columns with b_i = u_i √a_ii, like those of the C drivers."""
    uniform = np.random.default_rng(1).uniform(-1, 1, (count, a.shape[0]))
    columns: Vectors = (uniform * np.sqrt(a.diagonal())).T
    return columns


def residual(a: sparse.csr_matrix, x: Vectors, b: Vectors) -> float:
    """The largest relative residual among the columns."""
    return float(np.max(np.linalg.norm(b - a @ x, axis=0) / np.linalg.norm(b, axis=0)))


def time_nestchol(path: str) -> Figures:
    """The one-call solve, less StarPU's start as in the C driver."""
    import nestchol

    a = read_matrix(path)
    b = right_sides(a, 1)[:, 0]
    start = perf_counter()
    x, report = nestchol.solve(a, b, tol=TOLERANCE)
    total = perf_counter() - start - report.seconds.startup
    return {"total": total, "iterations": report.iterations, "residual": residual(a, x, b)}


def time_pyamg(path: str, hierarchy: str) -> Figures:
    """CG under one of pyamg's hierarchies, with its defaults."""
    import pyamg  # type: ignore[import]

    a = read_matrix(path)
    b = right_sides(a, 1)[:, 0]
    history: list[float] = []
    start = perf_counter()
    x = getattr(pyamg, hierarchy)(a).solve(
        b, tol=TOLERANCE, accel="cg", maxiter=500, residuals=history
    )
    total = perf_counter() - start
    return {"total": total, "iterations": len(history) - 1, "residual": residual(a, x, b)}


def time_batch(path: str) -> Figures:
    """Eight right-hand sides one by one, and then together, with one factor."""
    import nestchol

    a = read_matrix(path)
    b = right_sides(a, 8)
    with nestchol.factor(a, tol=TOLERANCE) as f:
        f.solve(b[:, 0])  # whatever "auto" learns from a first solve, both sides get
        start = perf_counter()
        for column in b.T:
            f.solve(column)
        middle = perf_counter()
        x = f.solve(b)
        end = perf_counter()
    return {"separate": middle - start, "total": end - middle, "residual": residual(a, x, b)}


def time_small(grid: str) -> Figures:
    """Repeated one-call solves with the Laplacian of a grid such as 25x40."""
    import nestchol

    a = sparse.csr_matrix((1, 1))
    for side in map(int, grid.split("x")):
        line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
        a = sparse.kronsum(a, line, format="csr")
    a.eliminate_zeros()
    b = right_sides(a, 1)[:, 0]

    def median(solve: Callable[[], object]) -> float:
        return float(np.median(timeit.repeat(solve, number=1, repeat=200)))

    return {
        "total": median(lambda: nestchol.solve(a, b)),
        "spsolve": median(lambda: spsolve(a, b)),
        "residual": residual(a, nestchol.solve(a, b)[0], b),
    }


TRIALS: dict[str, Callable[..., Any]] = {
    "nestchol": time_nestchol,
    "pyamg": time_pyamg,
    "batch": time_batch,
    "small": time_small,
}

if __name__ == "__main__":
    print(json.dumps(TRIALS[sys.argv[1]](*sys.argv[2:])))
