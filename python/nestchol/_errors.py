"""The library's statuses as exceptions."""

from __future__ import annotations

import numpy as np

from nestchol._arrays import Vectors
from nestchol._report import Report


class Error(Exception):
    """A call of the library failed.

    `status` is the library's name for the cause, such as "max_iterations". `report` tells how far
    the solver came. `x` is the best iterate of a solve that ran to an end, and otherwise None.
    """

    status: str
    report: Report
    x: Vectors | None = None


class InputError(Error, ValueError):
    """The matrix, a vector or an option was refused."""


class NotSymmetricError(InputError):
    """The matrix is not symmetric."""


class NotPositiveDefiniteError(InputError, np.linalg.LinAlgError):
    """The matrix is not positive definite."""


class NotConvergedError(Error):
    """The solve ran and did not reach the tolerance."""


class CancelledError(Error):
    """A monitor or `Factor.cancel` stopped the call."""


class OutOfMemoryError(Error, MemoryError):
    """The machine's memory, or the option `memory_limit`, was too small."""


_CLASSES: dict[str, type[Error]] = {
    "max_iterations": NotConvergedError,
    "accuracy_limit": NotConvergedError,
    "inconsistent": NotConvergedError,
    "cancelled": CancelledError,
    "bad_input": InputError,
    "too_large": InputError,
    "not_symmetric": NotSymmetricError,
    "not_positive_definite": NotPositiveDefiniteError,
    "out_of_memory": OutOfMemoryError,
}


def error_for(status: str, message: str, report: Report, x: Vectors | None) -> Error:
    """The exception for a status other than "ok"."""
    error = _CLASSES.get(status, Error)(message)
    error.status, error.report = status, report
    if isinstance(error, NotConvergedError | CancelledError):
        error.x = x
    return error
