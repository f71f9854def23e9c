"""What a solver has done."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Seconds:
    """The time of each phase. `startup` is StarPU's initialisation alone."""

    startup: float
    analyse: float
    factor: float
    solve: float


@dataclass(frozen=True)
class Report:
    """The members of `nestchol_report`, which nestchol.h describes."""

    status: str
    n: int
    nnz: int
    method: str
    reason: str
    iterations: int
    relative_residual: float
    levels: int
    leaves: int
    block_size: int
    fill: float
    repairs: int
    null_pivots: int
    factorizations: int
    workers: int
    unused_cores: int
    scheduler: str
    mapping: str
    peak_bytes: int
    seconds: Seconds
    backward_error: float
    converged_by: str
    workers_set_by: str
    precision: str


_NAMES = [field.name for field in fields(Report)]


def parse_report(text: str) -> Report:
    """The library's JSON, in which null stands for a number that is not finite."""
    members = json.loads(text)
    members["seconds"] = Seconds(**members["seconds"])
    return Report(*(math.nan if members[name] is None else members[name] for name in _NAMES))
