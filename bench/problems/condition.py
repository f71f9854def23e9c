"""The condition number that bounds the error of a solution with a small residual."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

DIGITS = 1e-3
RESTARTS = 30


def _extreme_eigenvalue(operator: linalg.LinearOperator, which: str) -> float:
    start = np.random.default_rng(0).uniform(-1, 1, operator.shape[0])
    (value,) = linalg.eigsh(
        operator, 1, which=which, v0=start, tol=DIGITS, maxiter=RESTARTS, return_eigenvectors=False
    )
    return abs(float(value))


def scaled_condition(a: sparse.csr_matrix) -> float:
    """The largest eigenvalue of D^-1 A over its smallest, where D is the diagonal of A."""
    scale = sparse.diags(a.diagonal() ** -0.5)
    scaled = (scale @ a @ scale).tocsc()
    largest = _extreme_eigenvalue(scaled, "LA")
    try:
        # Lanczos alone is enough for a well-conditioned matrix, whose factor may be nearly full.
        return largest / _extreme_eigenvalue(scaled, "SA")
    except linalg.ArpackNoConvergence:
        factor = linalg.splu(
            scaled, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )
        inverse = linalg.LinearOperator(a.shape, factor.solve, dtype=float)
        return largest * _extreme_eigenvalue(inverse, "LM")
