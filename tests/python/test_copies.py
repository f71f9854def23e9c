"""A factor shares nothing that can change with its copies, or with the caller's arrays."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.linalg import spsolve

import nestchol

COPIES = pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda f: pickle.loads(pickle.dumps(f))]
)


@COPIES
def test_a_copy_is_independent(a, b, duplicate):
    x = spsolve(a, b)
    f = nestchol.factor(a)
    g = duplicate(f)
    g.update(2 * a)
    assert_allclose(f.solve(b), x, atol=1e-5)
    assert g.report.iterations == 0
    f.close()
    assert_allclose(g.solve(b), x / 2, atol=1e-5)
    with pytest.raises(ValueError, match="closed"):
        duplicate(f)


@COPIES
@pytest.mark.parametrize("reuse", ["refactor", "keep"])
def test_a_copy_has_the_options_hints_and_updates(a, b, duplicate, reuse):
    partition, modes = np.arange(900, dtype=np.int32) // 300, np.ones(900)
    hints = {"partition": partition, "near_null_space": modes, "one_triangle": True}
    f = nestchol.factor(sparse.tril(a), method="drop", drop_tol=0.1, **hints)
    later = sparse.tril(a + sparse.identity(900), format="csr")
    f.update(later, reuse)
    with pytest.raises(nestchol.InputError, match="make a new Factor"):
        f.update(sparse.identity(900))
    partition[:], modes[:], later.data[:] = 0, np.nan, np.nan
    g = duplicate(f)
    assert (g.report.method, g.report.leaves) == ("drop", 3)
    assert_allclose(g.apply(b), f.apply(b), atol=1e-9)
    assert_allclose(g.solve(b), spsolve(a + sparse.identity(900), b), atol=1e-6)


def test_the_caller_may_change_its_matrix(a, b):
    f = nestchol.factor(a, method="sample")
    x = f.solve(b)
    a.data[:], a.indices[:], a.indptr[:] = np.nan, 0, 0
    assert_array_equal(f.solve(b), x)
    assert_array_equal(copy.copy(f).solve(b), x)


def test_a_deep_copy_of_the_preconditioner_is_independent(a, b):
    f = nestchol.factor(a, method="drop")
    operator, z = copy.deepcopy(f.aspreconditioner()), f.apply(b)
    f.update(2 * a)
    assert_array_equal(operator @ b, z)
