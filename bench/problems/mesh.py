"""Tetrahedral meshes: a coarse one from Netgen, and its uniform refinement."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from netgen import csg
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Indices = NDArray[np.int32]

TETRAHEDRON_EDGES = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
TRIANGLE_EDGES = [(0, 1), (0, 2), (1, 2)]

# Children, in terms of a cell's corners followed by the midpoints of the edges above.
TRIANGLE_CHILDREN = np.array([(0, 3, 4), (1, 3, 5), (2, 4, 5), (3, 4, 5)])
CORNER_CHILDREN = [(0, 4, 5, 6), (1, 4, 7, 8), (2, 5, 7, 9), (3, 6, 8, 9)]
# The octahedron left between the corners is cut along one of three diagonals, each with the
# ring of four midpoints around it.
DIAGONALS = {(4, 9): (5, 6, 8, 7), (5, 8): (4, 6, 9, 7), (6, 7): (4, 5, 9, 8)}
TETRAHEDRON_CHILDREN = np.array(
    [
        CORNER_CHILDREN + [(*diagonal, ring[k - 1], ring[k]) for k in range(4)]
        for diagonal, ring in DIAGONALS.items()
    ]
)


@dataclass(frozen=True)
class Mesh:
    """Vertices, the tetrahedra between them, and the triangles of the boundary."""

    points: Reals
    tetrahedra: Indices
    boundary: Indices


def _brick(low: tuple[float, ...], high: tuple[float, ...]) -> csg.Solid:
    return csg.OrthoBrick(csg.Pnt(*low), csg.Pnt(*high))


def _drill(x: float, y: float, radius: float) -> csg.Solid:
    return csg.Cylinder(csg.Pnt(x, y, -1), csg.Pnt(x, y, 2), radius)


# Every shape has a flat face in the plane x = 0, where a solid is clamped.
SHAPES: dict[str, Callable[[], csg.Solid]] = {
    "block": lambda: _brick((0, 0, 0), (2, 1, 1)) - _drill(1, 0.5, 0.25),
    "bracket": lambda: (
        _brick((0, 0, 0), (2, 2, 0.6)) - _brick((0.8, 0.8, -1), (3, 3, 2)) - _drill(1.5, 0.4, 0.2)
    ),
    "cavity": lambda: _brick((0, 0, 0), (1.3, 1.3, 1.3)) - csg.Sphere(csg.Pnt(0.6, 0.7, 0.65), 0.4),
}


def generate(shape: str, maxh: float) -> Mesh:
    """Mesh one of SHAPES with edges of about `maxh`."""
    geometry = csg.CSGeometry()
    geometry.Add(SHAPES[shape]())
    mesh = geometry.GenerateMesh(maxh=maxh)
    tetrahedra, boundary = (
        np.array([[vertex.nr - 1 for vertex in cell.vertices] for cell in cells], dtype=np.int32)
        for cells in (mesh.Elements3D(), mesh.Elements2D())
    )
    return Mesh(np.array([point.p for point in mesh.Points()]), tetrahedra, boundary)


def _edge_keys(cells: Indices, edges: list[tuple[int, int]], n: int) -> NDArray[np.int64]:
    """One integer for each edge of each cell, the same from either end."""
    a, b = (cells[:, ends] for ends in zip(*edges, strict=True))
    keys: NDArray[np.int64] = np.minimum(a, b).astype(np.int64) * n + np.maximum(a, b)
    return keys.ravel()


def _bisect_edges(mesh: Mesh) -> tuple[Reals, Indices, Indices]:
    """All points with the edges' midpoints, and each triangle's and tetrahedron's midpoints.

    Midpoints follow the old vertices in the order that the cells first name their edges.
    """
    n = len(mesh.points)
    on_boundary = _edge_keys(mesh.boundary, TRIANGLE_EDGES, n)
    keys = np.concatenate([on_boundary, _edge_keys(mesh.tetrahedra, TETRAHEDRON_EDGES, n)])
    edges, first_use, edge_of_key = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first_use)
    number = np.empty(len(edges), dtype=np.int32)
    number[order] = n + np.arange(len(edges))
    a, b = np.divmod(edges[order], n)
    points = np.concatenate([mesh.points, (mesh.points[a] + mesh.points[b]) / 2])
    of_triangles, of_tetrahedra = np.split(number[edge_of_key], [len(on_boundary)])
    return points, of_triangles.reshape(-1, 3), of_tetrahedra.reshape(-1, 6)


def refine(mesh: Mesh) -> Mesh:
    """Cut each tetrahedron into eight, along the shortest inner diagonal to keep their shape."""
    points, of_triangles, of_tetrahedra = _bisect_edges(mesh)
    nodes = np.hstack([mesh.tetrahedra, of_tetrahedra])
    lengths = [
        np.linalg.norm(points[nodes[:, a]] - points[nodes[:, b]], axis=1) for a, b in DIAGONALS
    ]
    children = TETRAHEDRON_CHILDREN.reshape(3, -1)[np.argmin(lengths, axis=0)]
    tetrahedra = np.take_along_axis(nodes, children, axis=1).reshape(-1, 4)
    boundary = np.hstack([mesh.boundary, of_triangles])[:, TRIANGLE_CHILDREN].reshape(-1, 3)
    return Mesh(points, tetrahedra, boundary)
