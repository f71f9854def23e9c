"""The solver object, and the two functions that make one."""

from __future__ import annotations

import json
import os
import signal
import threading
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import LinearOperator

from nestchol import _core
from nestchol._arrays import Rows, Sparse, Vectors, as_columns, as_partition, as_rows
from nestchol._errors import error_for
from nestchol._options import OptionValue, as_text
from nestchol._report import Report, parse_report

_T = TypeVar("_T")
Monitor = Callable[[int, float], object]
Reuse = Literal["refactor", "keep", "when_slow"]  # in the order of nestchol_reuse


def _interrupt_would_raise() -> bool:
    """A program with a SIGINT handler of its own may well want its solve to go on."""
    return (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )


@dataclass(frozen=True)
class _Recipe:
    """All that it takes to make a factor again. Nothing in it is ever changed."""

    factored: Rows
    options: dict[str, str]
    partition: NDArray[np.int32] | None
    near_null_space: tuple[Vectors, int] | None
    coordinates: tuple[Vectors, int] | None
    kept_for: tuple[Rows, int] | None = None  # a later matrix, with its policy of reuse


class Factor:
    """A symmetric positive definite matrix with its preconditioner, for many solves.

    `a` is copied, and may change afterwards. With `one_triangle`, it holds only its lower or its
    upper triangle. `partition` gives each unknown's part, for the top of the tree.
    `near_null_space` has a column for each vector that A nearly annihilates; for a solid,
    `coordinates` with a row for each vertex stands for the rigid-body modes. `options` are those of
    `nestchol.OPTIONS`, and None leaves one at its default.

    Threads may share a factor, and take turns. As a context manager it closes itself. A copy,
    shallow or deep, is factored afresh and shares nothing that can change.
    """

    def __init__(
        self,
        a: Sparse,
        /,
        *,
        one_triangle: bool = False,
        partition: ArrayLike | None = None,
        near_null_space: ArrayLike | None = None,
        coordinates: ArrayLike | None = None,
        **options: OptionValue,
    ) -> None:
        rows = as_rows(a, one_triangle)
        if near_null_space is not None and coordinates is not None:
            raise ValueError("give near_null_space or coordinates, not both")
        modes = near_null_space
        recipe = _Recipe(
            rows,
            {name: as_text(value) for name, value in options.items() if value is not None},
            None if partition is None else as_partition(partition),
            None if modes is None else as_columns(modes, "near_null_space", rows.n),
            None if coordinates is None else as_columns(coordinates, "coordinates"),
        )
        self.__setstate__(self._own(recipe))

    def __getstate__(self) -> _Recipe:
        with self._lock:
            if self._recipe is None:
                raise ValueError("the factor is closed")
            return self._recipe

    def __setstate__(self, recipe: _Recipe) -> None:
        self.shape = (recipe.factored.n, recipe.factored.n)
        self._recipe: _Recipe | None = recipe
        self._locks: dict[int, threading.RLock] = {}
        self._solver = solver = _core.Solver()
        try:
            self._configure(recipe)
            self._run(solver.take_matrix, recipe.factored)
            self._run(solver.factor)
            if recipe.kept_for:
                self._run(solver.take_matrix, *recipe.kept_for)
        except BaseException:
            self.close()  # or a kept traceback would keep the memory and the workers
            raise

    def _own(self, borrowed: _T) -> _T:
        """The caller may change its arrays before the factor is copied."""
        return deepcopy(borrowed)

    def _configure(self, recipe: _Recipe) -> None:
        for name, text in recipe.options.items():
            self._check(self._solver.set(name, text))
        if recipe.partition is not None:
            self._check(self._solver.set_partition(recipe.partition))
        if recipe.near_null_space:
            columns, count = recipe.near_null_space
            self._check(self._solver.set_near_null_space(columns.T, count))
        if recipe.coordinates:
            columns, count = recipe.coordinates
            self._check(self._solver.set_coordinates(columns.T, count))

    @property
    def _lock(self) -> threading.RLock:
        """One for each process, since a forked child lacks the thread that held its parent's."""
        return self._locks.setdefault(os.getpid(), threading.RLock())

    def _check(self, status: str, x: Vectors | None = None) -> None:
        if status != "ok":
            raise error_for(status, _core.message(), self.report, x)

    def _run(self, call: Callable[..., str], *arguments: object, x: Vectors | None = None) -> None:
        with self._lock:
            self._solver.set_interruptible(_interrupt_would_raise())
            self._check(call(*arguments), x)

    def solve(
        self,
        b: ArrayLike,
        *,
        x0: ArrayLike | None = None,
        tol: float | None = None,
        monitor: Monitor | None = None,
    ) -> Vectors:
        """Solve A x = b for a vector, or for all columns of a matrix together.

        `x0` is a first guess, and `tol` replaces the option for this solve. After each iteration,
        `monitor(iteration, relative_residual)` may return a true value to cancel.
        """
        columns, count = as_columns(b, "b", self.shape[0])
        if tol == 0:  # which in C stands for the option
            raise ValueError("tol must be above 0")
        x = np.zeros(columns.shape, order="F")
        if x0 is not None:
            guess, _ = as_columns(x0, "x0", self.shape[0])
            if guess.shape != x.shape:
                raise ValueError(f"x0 has shape {guess.shape}, but b has {x.shape}")
            x[...] = guess
        self._run(self._solver.solve, count, columns.T, x.T, x0 is not None, tol or 0, monitor, x=x)
        return x

    def update(self, a: Sparse, /, reuse: Reuse = "refactor") -> None:
        """Replace A by a matrix with the same pattern, without a new analysis.

        "refactor" factors it now, "keep" preconditions it with the old factor, and "when_slow"
        keeps the old factor until the extra iterations have cost as much as a new one.
        """
        policies = get_args(Reuse)
        if reuse not in policies:
            raise ValueError(f"reuse must be one of {policies}, not {reuse!r}")
        with self._lock:
            recipe = self.__getstate__()
            rows, policy = (
                self._own(as_rows(a, recipe.factored.one_triangle)),
                policies.index(reuse),
            )
            self._run(self._solver.take_matrix, rows, policy)
            if reuse == "refactor":
                self._recipe = replace(recipe, factored=rows, kept_for=None)
            else:
                self._recipe = replace(recipe, kept_for=(rows, policy))

    def apply(self, r: ArrayLike) -> Vectors:
        """The preconditioner alone, M⁻¹ r, for a vector or the columns of a matrix."""
        columns, count = as_columns(r, "r", self.shape[0])
        z = np.empty(columns.shape, order="F")
        self._run(self._solver.apply, count, columns.T, z.T)
        return z

    def aspreconditioner(self) -> LinearOperator:
        """M⁻¹ for the argument `M` of SciPy's cg, minres, lobpcg and others.

        It is symmetric positive definite, and changes only in `update` or `solve`.
        """
        products = dict.fromkeys(("matvec", "rmatvec", "matmat", "rmatmat"), self.apply)
        return LinearOperator(self.shape, dtype=np.float64, **products)

    @property
    def report(self) -> Report:
        """What the solver has done, up to its last call."""
        with self._lock:
            return parse_report(self._solver.report(False))

    def details(self) -> dict[str, Any]:
        """The report with its tables of levels, nodes, workers, residuals and tasks."""
        with self._lock:
            return dict(json.loads(self._solver.report(True)))

    def write_trace(self, path: str | os.PathLike[str]) -> None:
        """Write the tasks recorded under `record=True` as a Paje trace."""
        self._run(self._solver.write_trace, os.fsencode(path))

    def cancel(self) -> None:
        """Make the call that another thread is running raise `CancelledError` soon."""
        self._solver.cancel()

    def close(self) -> None:
        """Free the memory now. StarPU's workers stop with the last factor that used them."""
        with self._lock:
            self._solver.close()
            self._recipe = None

    def __enter__(self) -> Factor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Transient(Factor):
    """A factor that is closed before the caller can change an array, and so copies none."""

    def _own(self, borrowed: _T) -> _T:
        return borrowed


def factor(a: Sparse, /, **options: Any) -> Factor:
    """Analyse and factor `a`. The keywords are those of `Factor`."""
    return Factor(a, **options)


def solve(
    a: Sparse,
    b: ArrayLike,
    /,
    *,
    x0: ArrayLike | None = None,
    monitor: Monitor | None = None,
    **options: Any,
) -> tuple[Vectors, Report]:
    """Solve A x = b once. The keywords are those of `Factor` and `Factor.solve`."""
    with _Transient(a, **options) as f:
        return f.solve(b, x0=x0, monitor=monitor), f.report
