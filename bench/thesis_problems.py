"""The problems of the thesis's experiments, as recipes for the benchmark's catalogue."""

from problems.catalogue import RECIPES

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
FEM = {
    f"fem3d-{size}": f"fem3d --maxh {maxh} --refinements {refinements}"
    for size, (maxh, refinements) in _MESHES.items()
}
GRIDS = {
    "jump2d-40k": "jump2d 200 --patch 25",
    "jump2d-250k": "jump2d 500",
    "lap2d-16k": "lap2d 127",
}


def register_problems() -> None:
    """Make them known to the cache."""
    RECIPES.update(FEM | GRIDS)
