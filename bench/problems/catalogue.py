"""The named problems, and the cache that holds their files."""

from __future__ import annotations

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from scipy.io import mmread

from problems import files
from problems.condition import scaled_condition

BENCH = Path(__file__).parent.parent
MAKERS = {
    **dict.fromkeys(["fem3d", "elastic3d"], "fem.py"),
    **dict.fromkeys(
        ["plane-strain", "biharmonic", "beam", "roof", "q2-solid", "maxwell"], "lattice.py"
    ),
}

# The arguments of those programs, or of `nestchol generate` for the other families.
SIX = {
    "fem3d-100k": "fem3d",
    "fem3d-830k": "fem3d --refinements 2",
    "lap3d-1m": "lap3d 100",
    "jump2d-1m": "jump2d 1000",
    "contrast3d-1m": "contrast3d 100",
    "elastic3d-356k": "elastic3d",
}
HELD_OUT = {
    "fem3d-bracket": "fem3d --shape bracket --maxh 0.06 --refinements 2 --seed 2 --anisotropy 3",
    "fem3d-cavity": "fem3d --shape cavity --maxh 0.035 --seed 3 --anisotropy 100",
    "lap3d-390k": "lap3d 73",
    "lap2d-1.7m": "lap2d 1300",
    "jump2d-fine": "jump2d 770 --seed 4 --patch 13 --decades 4",
    "contrast3d-wide": "contrast3d 85 --seed 5 --patch 7 --anisotropy 10",
    "elastic3d-bracket": "elastic3d --shape bracket --maxh 0.06 --poisson 0.4",
    "elastic3d-cavity": "elastic3d --shape cavity --maxh 0.1 --refinements 2 --poisson 0.2",
    "powerlaw-500k": "powerlaw 500000 --seed 6",
}
DIRECT = {
    "fem3d-100k": SIX["fem3d-100k"],
    "jump2d-1m": SIX["jump2d-1m"],
    "plane-strain-402k": "plane-strain 448 448",
    "biharmonic-250k": "biharmonic 500",
    "beam-270k": "beam 532 12 12",
    "roof-218k": "roof 134 135 3",
    "q2-solid-104k": "q2-solid 16 16 16 --poisson 0.45",
    "maxwell-279k": "maxwell 46",
}
DIRECT_HELD_OUT = {
    "fem3d-bracket-small": "fem3d --shape bracket --maxh 0.05 --seed 2 --anisotropy 3",
    "elastic3d-cavity-small": "elastic3d --shape cavity --maxh 0.09 --poisson 0.499",
    "lap3d-125k": "lap3d 50",
    "lap2d-490k": "lap2d 700",
    "plane-strain-strip": "plane-strain 900 150",
    "beam-thick": "beam 200 20 14",
    "roof-small": "roof 110 70 3",
    "maxwell-110k": "maxwell 34",
}
# Netgen's meshes grow in jumps, so these come only near the thesis's twelve sizes: from 1,700 to
# 5.4 million unknowns. Each is the coarse mesh's edge length and the count of refinements.
_MESHES = {
    "1.8k": (0.18, 1),
    "11k": (0.3, 2),
    "35k": (0.13, 2),
    "100k": (0.045, 1),
    "200k": (0.068, 2),
    "300k": (0.13, 3),
    "640k": (0.11, 3),
    "830k": (0.045, 2),
    "960k": (0.1, 3),
    "1.7m": (0.068, 3),
    "3.6m": (0.063, 3),
    "5.2m": (0.052, 3),
}
THESIS_MESHES = {
    f"fem3d-{size}": f"fem3d --maxh {maxh} --refinements {refinements}"
    for size, (maxh, refinements) in _MESHES.items()
}
THESIS_GRIDS = {
    "jump2d-40k": "jump2d 200 --patch 25",
    "jump2d-250k": "jump2d 500",
    "lap2d-16k": "lap2d 127",
}
RECIPES = {
    **THESIS_MESHES,
    **THESIS_GRIDS,
    **SIX,
    **HELD_OUT,
    **DIRECT,
    **DIRECT_HELD_OUT,
    "elastic3d-nu49": "elastic3d --poisson 0.49",
    "lap3d-8m": "lap3d 200",
    "fem3d-5.4m": "fem3d --maxh 0.051 --refinements 3",
}


@dataclass(frozen=True)
class Problem:
    """A matrix in PETSc's format, and how to pose a system with it."""

    name: str
    matrix: Path
    rhs: str = "scaled"
    block: int = 1
    coordinates: Path | None = None
    condition: float | None = None  # of D^-1 A, where the error is to be checked


@dataclass(frozen=True)
class Cache:
    """A folder of problems, each made at its first use. `nestchol` is the built command."""

    folder: Path
    nestchol: Path

    def generated(self, name: str) -> Problem:
        """One of RECIPES."""
        family, *arguments = RECIPES[name].split()
        matrix = self.folder / f"{name}.petsc"
        coordinates = self.folder / f"{name}-xyz.mtx" if family == "elastic3d" else None
        if not matrix.exists():
            print(f"Generating {matrix}", file=sys.stderr)
            script = MAKERS.get(family)
            maker = [str(BENCH / script)] if script else [str(self.nestchol), "generate"]
            command = [*maker, family, *arguments, "-o", str(matrix)]
            if coordinates:
                command += ["--coordinates", str(coordinates)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return Problem(name, matrix, block=3 if coordinates else 1, coordinates=coordinates)

    def converted(self, name: str, source: Path) -> Problem:
        """A Matrix Market file, posed with a known solution."""
        matrix, condition = (self.folder / "real" / f"{name}.{end}" for end in ("petsc", "cond"))
        if not condition.exists() or condition.stat().st_mtime < source.stat().st_mtime:
            print(f"Converting {source}", file=sys.stderr)
            matrix.parent.mkdir(exist_ok=True)
            a = mmread(source).tocsr()
            files.write_matrix(matrix, a)
            condition.write_text(f"{scaled_condition(a)}\n")
        return Problem(name, matrix, rhs="product", condition=float(condition.read_text()))
