"""Matrices on logically rectangular meshes: solids of Lagrange elements, a plate, and Maxwell's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from scipy import sparse, special

from problems.assembly import ENTRIES_PER_BATCH, sum_of_upper_parts, upper_part
from problems.mesh import Reals

# From points of the unit square or cube, indexed (point, axis), to those of the body.
Shape = Callable[[Reals], Reals]


def box(*sides: float) -> Shape:
    """A rectangular body."""
    return lambda points: points * sides


def roof(points: Reals) -> Reals:
    """A part of a cylinder over 80 degrees, whose length and radius are 50 times its thickness."""
    angle, radius = np.radians(80) * (points[:, 1] - 0.5), 50 + points[:, 2]
    return np.column_stack([50 * points[:, 0], radius * np.sin(angle), radius * np.cos(angle)])


def _reference_gradients(degree: int, dimensions: int) -> tuple[Reals, Reals]:
    """The shape functions' gradients, indexed (Gauss point, node, axis), and the weights."""
    points, weights = special.roots_legendre(degree + 1)
    basis = np.linalg.inv(np.vander(np.linspace(-1, 1, degree + 1)))
    values = np.column_stack([np.polyval(p, points) for p in basis.T])
    slopes = np.column_stack([np.polyval(np.polyder(p), points) for p in basis.T])
    gradients = [
        reduce(np.kron, [slopes if k == axis else values for k in range(dimensions)])
        for axis in range(dimensions)
    ]
    return np.stack(gradients, axis=-1), reduce(np.kron, [weights] * dimensions)


def _element_matrices(corners: Reals, degree: int, poisson: float) -> Reals:
    """From the nodes' coordinates, indexed (element, node, axis)."""
    count, nodes, dimensions = corners.shape
    shear = 1 / (2 * (1 + poisson))
    lame = 2 * shear * poisson / (1 - 2 * poisson)
    reference, weights = _reference_gradients(degree, dimensions)
    jacobians = np.einsum("eax,qar->eqrx", corners, reference, optimize=True)
    gradients = reference @ np.linalg.inv(jacobians).swapaxes(2, 3)
    flat = gradients.reshape(count, len(weights), -1)
    weighted = flat * (weights * np.abs(np.linalg.det(jacobians)))[:, :, None]
    outer = (weighted.swapaxes(1, 2) @ flat).reshape(count, nodes, dimensions, nodes, dimensions)
    inner = np.einsum("eaxbx,ij->eaibj", outer, np.eye(dimensions), optimize=True)
    matrices: Reals = lame * outer + shear * (outer.swapaxes(2, 4) + inner)
    return matrices.reshape(count, nodes * dimensions, -1)


def solid(shape: Shape, cells: Sequence[int], degree: int, poisson: float) -> sparse.csr_matrix:
    """Elasticity in 3D, or plane strain, clamped where the first coordinate starts."""
    dimensions, sides = len(cells), [degree * count + 1 for count in cells]
    points = shape(np.indices(sides).reshape(dimensions, -1).T / np.subtract(sides, 1))
    node = np.arange(len(points), dtype=np.int32).reshape(sides)
    windows = np.lib.stride_tricks.sliding_window_view(node, [degree + 1] * dimensions)
    elements = windows[(slice(None, None, degree),) * dimensions].reshape(np.prod(cells), -1)
    unknowns = np.arange(points.size, dtype=np.int32).reshape(points.shape)
    unknowns -= dimensions * node[0].size
    n, batch = unknowns.max() + 1, ENTRIES_PER_BATCH // (elements.shape[1] * dimensions) ** 2
    parts = []
    for start in range(0, len(elements), batch):
        some = elements[start : start + batch]
        matrices = _element_matrices(points[some], degree, poisson)
        parts.append(upper_part(matrices, unknowns[some].reshape(len(some), -1), n))
    return sum_of_upper_parts(parts)


def _difference(cells: int) -> sparse.csr_matrix:
    """From the inner points of a line to its cells."""
    return sparse.diags([1.0, -1.0], [0, -1], shape=(cells, cells - 1), format="csr")


def biharmonic(side: int) -> sparse.csr_matrix:
    """The square of the 5-point Laplacian, which is a simply supported plate."""
    second = _difference(side + 1).T @ _difference(side + 1)
    laplacian = sparse.kronsum(second, second, format="csr")
    return laplacian @ laplacian


def maxwell(cells: int) -> sparse.csr_matrix:
    """Curl curl + 1 on the inner edges of Yee's grid in the unit cube."""

    def derivative(along: int, of: int) -> sparse.csr_matrix:
        """Of the field's component `of`, on the faces that both axes lie in."""
        factors = [sparse.identity(cells if k == of else cells - 1) for k in range(3)]
        factors[along] = cells * _difference(cells)
        return reduce(sparse.kron, factors)

    curl = sparse.bmat(
        [
            [None, -derivative(2, 1), derivative(1, 2)],
            [derivative(2, 0), None, -derivative(0, 2)],
            [-derivative(1, 0), derivative(0, 1), None],
        ],
        format="csr",
    )
    curl.eliminate_zeros()
    return (curl.T @ curl + sparse.identity(curl.shape[1])).tocsr()
