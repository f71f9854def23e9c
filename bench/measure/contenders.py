"""The solvers and their settings."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Contender:
    """One solver with one setting. `arguments` go to the program time-`driver`."""

    name: str
    driver: str
    arguments: tuple[str, ...] = ()
    serial: bool = False  # one thread, whatever the number of cores
    one_rank: bool = False  # with a thread a core, although it could have a rank a core
    coordinates: bool = False  # told where the vertices are

    @property
    def family(self) -> str:
        """The solver without its setting."""
        return self.name.split()[0]

    @property
    def is_peer(self) -> bool:
        """Whether this is some other solver than nestchol."""
        return self.driver != "nestchol"


def nestchol(*options: str) -> Contender:
    """Nestchol with the given NAME=VALUE options."""
    return Contender(" ".join(["nestchol", *options]), "nestchol", options)


def with_coordinates(contender: Contender) -> Contender:
    """The same solver, given the rigid-body modes."""
    return replace(contender, name=f"{contender.name} xyz", coordinates=True)


def _also_reordered(*contenders: Contender) -> list[Contender]:
    return [
        variant
        for plain in contenders
        for variant in (
            replace(plain, name=f"{plain.name} rcm", arguments=("--rcm", *plain.arguments)),
            plain,
        )
    ]


def _boomeramg(threshold: float, aggressive: int) -> Contender:
    options = (f"threshold={threshold}", f"aggressive={aggressive}")
    return Contender(f"boomeramg {threshold} agg{aggressive}", "boomeramg", options)


def _gamg(threshold: float) -> Contender:
    options = ("pc_type=gamg", f"pc_gamg_threshold={threshold}")
    return Contender(f"gamg {threshold}", "petsc", options)


# Likely winners come first, since the best time so far limits the runs that follow.
BOOMERAMG = _also_reordered(*(_boomeramg(t, levels) for levels in (1, 0) for t in (0.25, 0.5)))
GAMG = _also_reordered(_gamg(0), _gamg(0.02))
ICC = _also_reordered(Contender("icc", "petsc", ("pc_type=bjacobi", "sub_pc_type=icc")))
CHOLMOD = _also_reordered(Contender("cholmod", "cholmod"))
CHOLMOD_SERIAL = Contender("cholmod serial", "cholmod", serial=True)
# PARDISO's orderings are 3 for parallel nested dissection and 0 for minimum degree.
PARDISO = [
    Contender("pardiso nd", "pardiso", ("ordering=3",)),
    Contender("pardiso nd two-level", "pardiso", ("ordering=3", "two-levels=1")),
    Contender("pardiso md", "pardiso", ("ordering=0",)),
]
# MUMPS's are 7 for its own choice, 2 for minimum fill and 4 for PORD.
MUMPS = [
    Contender(
        f"mumps {name} {'threads' if one_rank else 'ranks'}",
        "mumps",
        (f"ordering={ordering}",),
        one_rank=one_rank,
    )
    for name, ordering in (("auto", 7), ("amf", 2), ("pord", 4))
    for one_rank in (False, True)
]
