#!/usr/bin/python3
"""Make a matrix of the fem3d or the elastic3d family on a Netgen mesh."""

import argparse
from pathlib import Path

from scipy.io import mmwrite

from problems import assembly, files, mesh


def parse_arguments() -> argparse.Namespace:
    """Read and check the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("family", choices=["fem3d", "elastic3d"])
    add("-o", "--output", type=Path, required=True, help="Matrix Market if *.mtx, else PETSc")
    add("--shape", choices=mesh.SHAPES, default="block", help="the domain")
    add("--maxh", type=float, default=0.045, help="edge length of the coarse mesh")
    add("--refinements", type=int, default=1, help="each multiplies the size by about 8")
    add("--seed", type=int, default=1, help="fem3d: of the coefficients")
    add("--anisotropy", type=float, default=10, help="fem3d: K lies between 1/this and this")
    add("--poisson", type=float, default=0.3, help="elastic3d: Poisson's ratio")
    add("--coordinates", type=Path, help="write the vertices here, as a Matrix Market array")
    arguments = parser.parse_args()
    if not (arguments.maxh > 0 and arguments.anisotropy >= 1 and arguments.refinements >= 0):
        parser.error("--maxh must be positive, --anisotropy at least 1, --refinements at least 0")
    if not -1 < arguments.poisson < 0.5:
        parser.error(f"--poisson must lie between -1 and 0.5, and is {arguments.poisson}")
    return arguments


def main() -> None:
    """Mesh, refine, assemble and write."""
    arguments = parse_arguments()
    grid = mesh.generate(arguments.shape, arguments.maxh)
    for _ in range(arguments.refinements):
        grid = mesh.refine(grid)
    if arguments.family == "fem3d":
        a, points = assembly.diffusion(grid, arguments.anisotropy, arguments.seed)
    else:
        a, points = assembly.elasticity(grid, arguments.poisson)

    if arguments.coordinates:
        with files.whole(arguments.coordinates) as file:
            mmwrite(file, points, precision=files.ROUND_TRIP_DIGITS)
    files.save(arguments.output, a)


if __name__ == "__main__":
    main()
