"""Stiffness matrices of linear tetrahedra, for diffusion and for elasticity."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from problems.mesh import Indices, Mesh, Reals

ENTRIES_PER_BATCH = 4_000_000

# From the hat functions' gradients, indexed (element, corner, axis), to the element matrices
# per unit volume, indexed (element, row, column).
Integrand = Callable[[Reals], Reals]


def _gradients(corners: Reals) -> tuple[Reals, Reals]:
    """The gradients of each tetrahedron's four hat functions, and its volume."""
    edges = corners[:, 1:] - corners[:, :1]
    normals = np.cross(edges[:, [1, 2, 0]], edges[:, [2, 0, 1]])
    determinants = np.einsum("ex,ex->e", edges[:, 0], normals[:, 0])
    last = normals / determinants[:, None, None]
    return np.hstack([-last.sum(axis=1, keepdims=True), last]), np.abs(determinants) / 6


def upper_part(matrices: Reals, unknowns: Indices, n: int) -> sparse.coo_matrix:
    """The upper triangle of the sum of element matrices. A negative unknown is constrained."""
    i, j = np.triu_indices(unknowns.shape[1])
    rows = np.minimum(unknowns[:, i], unknowns[:, j])
    columns = np.maximum(unknowns[:, i], unknowns[:, j])
    free = rows >= 0
    entries = (matrices[:, i, j][free], (rows[free], columns[free]))
    return sparse.csr_matrix(entries, shape=(n, n)).tocoo()


def _sum(parts: list[sparse.coo_matrix]) -> sparse.csr_matrix:
    """The sum of matrices. Unlike `+`, it keeps entries that cancel, and so whole blocks."""
    values, rows, columns = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("data", "row", "col")
    )
    return sparse.csr_matrix((values, (rows, columns)), shape=parts[0].shape)


def sum_of_upper_parts(parts: list[sparse.coo_matrix]) -> sparse.csr_matrix:
    """The exactly symmetric matrix whose upper triangle is the sum of these."""
    upper = _sum(parts).tocoo()
    return _sum([upper, sparse.triu(upper, k=1).T])


def _assemble(
    mesh: Mesh, free: NDArray[np.bool_], components: int, integrand: Integrand
) -> sparse.csr_matrix:
    """The exactly symmetric matrix over the `free` vertices, with components interleaved."""
    n = components * np.count_nonzero(free)
    unknowns = np.full((len(free), components), -1, dtype=np.int32)
    unknowns[free] = np.arange(n).reshape(-1, components)
    batch = ENTRIES_PER_BATCH // (4 * components) ** 2
    parts = []
    for start in range(0, len(mesh.tetrahedra), batch):
        cells = mesh.tetrahedra[start : start + batch]
        gradients, volumes = _gradients(mesh.points[cells])
        matrices = integrand(gradients) * volumes[:, None, None]
        parts.append(upper_part(matrices, unknowns[cells].reshape(len(cells), -1), n))
    return sum_of_upper_parts(parts)


def diffusion(mesh: Mesh, anisotropy: float, seed: int) -> tuple[sparse.csr_matrix, Reals]:
    """-div(K grad u) with u = 0 on the boundary, and the coordinates of its vertices.

    K is diagonal, and its entries on each element are log-uniform from 1/anisotropy to anisotropy.
    """
    random = np.random.default_rng(seed)

    def integrand(gradients: Reals) -> Reals:
        k = anisotropy ** random.uniform(-1, 1, (len(gradients), 1, 3))
        matrices: Reals = (gradients * k) @ gradients.transpose(0, 2, 1)
        return matrices

    free = np.ones(len(mesh.points), dtype=bool)
    free[mesh.boundary] = False
    return _assemble(mesh, free, 1, integrand), mesh.points[free]


def elasticity(mesh: Mesh, poisson: float) -> tuple[sparse.csr_matrix, Reals]:
    """A solid of unit Young's modulus clamped at x = 0, and the coordinates of its vertices."""
    shear = 1 / (2 * (1 + poisson))
    lame = 2 * shear * poisson / (1 - 2 * poisson)

    def integrand(gradients: Reals) -> Reals:
        # The coupling of corner a along axis i with corner b along axis j.
        outer = np.einsum("eai,ebj->eaibj", gradients, gradients)
        inner = np.einsum("eaxbx,ij->eaibj", outer, np.eye(3), optimize=True)
        matrices: Reals = lame * outer + shear * (outer.swapaxes(2, 4) + inner)
        return matrices.reshape(-1, 12, 12)

    free = mesh.points[:, 0] > 1e-9
    return _assemble(mesh, free, 3, integrand), mesh.points[free]
