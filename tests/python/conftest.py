"""Matrices for the tests of the Python package."""

import numpy as np
import pytest
from scipy import sparse


def laplacian(side):
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    return sparse.kronsum(line, line, format="csr")


@pytest.fixture
def a():
    """Small enough to run on the calling thread."""
    return laplacian(30)


@pytest.fixture
def b(a):
    return np.random.default_rng(1).uniform(-1, 1, a.shape[0])


@pytest.fixture
def large():
    """Large enough to start StarPU."""
    return laplacian(320)
