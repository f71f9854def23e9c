"""The library's statuses as exceptions."""

from __future__ import annotations

import re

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


# The library's hints, and the same with Python's keywords.
_HINTS = {
    r"(; only one triangle is stored).*": r"\1, so pass one_triangle=True",
    r"the matrix is declared as one triangle, but has": "one_triangle is True, but the matrix has",
    r"a trace needs a path, and the option .*": "a trace needs a factor made with record=True",
    r"analyse it afresh": "make a new Factor",
    r"allow more iterations and go on from this x": "raise max_iterations and pass this x as x0",
    r"leave the method to auto": "leave method unset",
    r"try the method exact": 'try method="exact"',
    r"raise the tolerance or": "raise tol or",
    r"use the clustered dissection with more leaves": 'use dissection="clustered" and raise leaves',
    r"use more leaves": "raise leaves",
}


def _reword(message: str) -> str:
    for pattern, replacement in _HINTS.items():
        message = re.sub(pattern, replacement, message)
    return re.sub(r"^[a-z-]+(?= must be )", lambda name: name[0].replace("-", "_"), message)


def error_for(status: str, message: str, report: Report, x: Vectors | None) -> Error:
    """The exception for a status other than "ok"."""
    error = _CLASSES.get(status, Error)(_reword(message))
    error.status, error.report = status, report
    if isinstance(error, NotConvergedError | CancelledError):
        error.x = x
    return error
