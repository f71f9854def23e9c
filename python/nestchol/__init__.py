"""A parallel solver for large sparse symmetric positive definite systems.

x, report = nestchol.solve(A, b)

f = nestchol.factor(A)
x = f.solve(b)
"""

from nestchol._core import VERSION
from nestchol._errors import (
    CancelledError,
    Error,
    InputError,
    NotConvergedError,
    NotPositiveDefiniteError,
    NotSymmetricError,
    OutOfMemoryError,
)
from nestchol._factor import Factor, factor, solve
from nestchol._options import OPTIONS, Option
from nestchol._report import Report, Seconds

__version__ = VERSION
__all__ = [
    "OPTIONS",
    "CancelledError",
    "Error",
    "Factor",
    "InputError",
    "NotConvergedError",
    "NotPositiveDefiniteError",
    "NotSymmetricError",
    "Option",
    "OutOfMemoryError",
    "Report",
    "Seconds",
    "factor",
    "solve",
]
