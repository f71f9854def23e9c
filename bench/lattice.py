#!/usr/bin/python3
"""Make a matrix on a logically rectangular mesh."""

import argparse
from collections.abc import Callable
from pathlib import Path

from scipy import sparse

from problems import files, lattice

# Each takes the counts of cells, and Poisson's ratio.
FAMILIES: dict[str, Callable[[list[int], float], sparse.csr_matrix]] = {
    "plane-strain": lambda cells, nu: lattice.solid(lattice.box(1, 1), cells, 1, nu),
    "beam": lambda cells, nu: lattice.solid(lattice.box(40, 1, 1), cells, 1, nu),
    "roof": lambda cells, nu: lattice.solid(lattice.roof, cells, 1, nu),
    "q2-solid": lambda cells, nu: lattice.solid(lattice.box(1, 1, 1), cells, 2, nu),
    "biharmonic": lambda cells, _: lattice.biharmonic(cells[0]),
    "maxwell": lambda cells, _: lattice.maxwell(cells[0]),
}
AXES = {"plane-strain": 2, "biharmonic": 1, "maxwell": 1}


def main() -> None:
    """Assemble and write."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("family", choices=FAMILIES)
    add("cells", type=int, nargs="+", help="along each axis; one count for biharmonic and maxwell")
    add("-o", "--output", type=Path, required=True, help="Matrix Market if *.mtx, else PETSc")
    add("--poisson", type=float, default=0.3, help="Poisson's ratio of a solid (0.3)")
    arguments = parser.parse_args()
    axes = AXES.get(arguments.family, 3)
    if len(arguments.cells) != axes or min(arguments.cells) < 2:
        parser.error(f"{arguments.family} takes {axes} counts of cells, each at least 2")
    if not -1 < arguments.poisson < 0.5:
        parser.error(f"--poisson must lie between -1 and 0.5, and is {arguments.poisson}")
    files.save(arguments.output, FAMILIES[arguments.family](arguments.cells, arguments.poisson))


if __name__ == "__main__":
    main()
