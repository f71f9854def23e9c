"""The suites: who runs on which problems, and how the outcome is judged."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from measure import verdicts
from measure.contenders import (
    BOOMERAMG,
    CHOLMOD,
    CHOLMOD_SERIAL,
    GAMG,
    ICC,
    MUMPS,
    PARDISO,
    Contender,
    nestchol,
    with_coordinates,
)
from measure.race import Race
from problems.catalogue import DIRECT, DIRECT_HELD_OUT, HELD_OUT, SIX


@dataclass(frozen=True)
class Suite:
    """`problems` is None for the matrices of a folder; `limit` and `reference` are as in Rules."""

    problems: list[str] | None
    contenders: list[Contender]
    verdict: Callable[[list[Race]], str]
    limit: float = 60
    reference: str | None = None
    direct: bool = False  # as in Launcher


def _against_all_peers(problems: list[str]) -> Suite:
    contenders = [nestchol(), *BOOMERAMG, *GAMG, *ICC, *CHOLMOD]
    return Suite(problems, contenders, verdicts.against_multigrid, reference="boomeramg")


def _against_direct_solvers(problems: list[str]) -> Suite:
    contenders = [nestchol("method=exact"), *PARDISO, CHOLMOD[-1], *MUMPS]
    return Suite(problems, contenders, verdicts.against_direct_solvers, limit=120, direct=True)


def _drop(*options: str) -> Contender:
    return nestchol("method=drop", "stop=energy", *options)


SUITES = {
    "six": _against_all_peers(list(SIX)),
    "held-out": _against_all_peers(list(HELD_OUT)),
    "scaling": Suite(
        ["lap3d-1m", "lap3d-8m", "fem3d-830k", "fem3d-5.4m"],
        [nestchol(), nestchol("leaves=2"), nestchol("leaves=24")],
        verdicts.growth,
        limit=300,
    ),
    "real": Suite(
        None,
        [nestchol(), CHOLMOD_SERIAL, *CHOLMOD, *PARDISO, *MUMPS, *BOOMERAMG],
        verdicts.against_best_peer,
        limit=3,
    ),
    "exact": _against_direct_solvers(list(DIRECT)),
    "exact-held-out": _against_direct_solvers(list(DIRECT_HELD_OUT)),
    "drop": Suite(
        ["fem3d-830k"],
        [_drop("leaves=1", "workers=1"), _drop("workers=2"), _drop("leaves=24")],
        verdicts.against_first_setting,
    ),
    "modes": Suite(
        ["elastic3d-356k", "elastic3d-nu49"],
        [nestchol(), *map(with_coordinates, [nestchol(), *GAMG])],
        verdicts.against_best_peer,
        limit=120,
    ),
}

# The second part of a folder's suite, with b = 1.
ACCURACY_CONTENDERS = [nestchol(), CHOLMOD_SERIAL]
