"""Matrices, vectors and options in; solutions, reports and exceptions out."""

import json
import pickle
from dataclasses import asdict

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import cg, lobpcg, spsolve

import nestchol
from nestchol._arrays import as_columns, as_rows

WEAK = {"method": "drop", "drop_tol": 0.5}


def residual(a, x, b):
    return np.max(np.linalg.norm(b - a @ x, axis=0) / np.linalg.norm(b, axis=0))


@pytest.mark.parametrize("kind", ["matrix", "array"])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_every_format(a, b, form, kind):
    x, report = nestchol.solve(getattr(sparse, f"{form}_{kind}")(a), b)
    assert residual(a, x, b) <= 1e-8
    assert (report.status, report.n) == ("converged", len(b))


@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.longdouble])
def test_other_numbers(a, b, dtype):
    x, _ = nestchol.solve(a.astype(dtype), b.astype(">f8"))
    assert residual(a, x, b) <= 1e-8


@pytest.mark.parametrize("bits", [np.int32, np.int64])
@pytest.mark.parametrize("form", ["csr", "csc"])
def test_no_copy_and_no_change(a, b, form, bits):
    given = a.asformat(form, copy=True)
    given.indptr, given.indices = given.indptr.astype(bits), given.indices.astype(bits)
    for array in (given.indptr, given.indices, given.data, b):
        array.flags.writeable = False
    rows = as_rows(given, False)
    assert rows.offsets is given.indptr and rows.indices is given.indices
    assert rows.values is given.data and as_columns(b, "b")[0] is b
    assert residual(a, nestchol.solve(given, b)[0], b) <= 1e-8


@pytest.mark.parametrize("half", [sparse.tril, sparse.triu])
def test_one_triangle(a, b, half):
    with nestchol.factor(half(a), one_triangle=True) as f:
        f.update(2 * half(a))
        assert residual(2 * a, f.solve(b), b) <= 1e-8


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("count", [1, 3, 11])
def test_columns(a, count, order):
    b = np.random.default_rng(2).normal(size=(a.shape[0], count)).copy(order)
    x, _ = nestchol.solve(a, b, **WEAK)
    assert x.shape == b.shape and residual(a, x, b) <= 1e-8


def test_empty(a):
    assert nestchol.solve(sparse.csr_matrix((0, 0)), [])[0].shape == (0,)
    assert nestchol.solve(a, np.ones((a.shape[0], 0)))[0].shape == (a.shape[0], 0)


def test_guess_and_tolerance(a, b):
    f = nestchol.factor(a, **WEAK)
    assert 1e-8 < residual(a, f.solve(b, tol=1e-3), b) <= 1e-3
    guess = spsolve(a, b)
    x = f.solve(b, x0=guess)
    assert f.report.iterations <= 1 and x is not guess


@pytest.mark.parametrize(("reuse", "count"), [("refactor", 2), ("keep", 1), ("when_slow", 1)])
def test_update(a, b, reuse, count):
    f = nestchol.factor(a, **WEAK)
    shifted = a + 0.01 * sparse.identity(len(b))
    f.update(shifted, reuse)
    assert residual(shifted, f.solve(b), b) <= 1e-8
    assert f.report.factorizations == count


@pytest.mark.parametrize("method", ["drop", "sample", "exact"])
def test_refactoring_gives_a_fresh_solvers_answer(large, method):
    b = np.cos(np.arange(large.shape[0]))
    scale = sparse.diags(1 + 0.1 * np.sin(np.arange(len(b))))
    changed = scale @ large @ scale
    with nestchol.factor(large, method=method, tol=1e-11) as f:
        f.update(changed)
        fresh, _ = nestchol.solve(changed, b, method=method, tol=1e-11)
        assert np.linalg.norm(f.solve(b) - fresh) <= 1e-7 * np.linalg.norm(fresh)


def test_refused_update_leaves_the_factor_usable(a, b):
    f = nestchol.factor(a)
    with pytest.raises(nestchol.InputError, match="pattern"):
        f.update(a @ a)
    with pytest.raises(ValueError, match="'sometimes'"):
        f.update(a, "sometimes")
    assert residual(a, f.solve(b), b) <= 1e-8


@pytest.mark.parametrize("method", ["drop", "sample", "exact"])
def test_preconditioner_is_fixed_and_spd(a, method):
    m = nestchol.factor(a, method=method).aspreconditioner()
    identity = np.eye(a.shape[0])
    dense = m @ identity
    assert np.abs(dense - dense.T).max() <= 1e-5 * np.abs(dense).max()
    assert np.linalg.eigvalsh(dense).min() > 0
    assert np.array_equal(m.T @ identity, dense)


def test_cg(a, b):
    steps = []
    m = nestchol.factor(a, method="sample").aspreconditioner()
    x, info = cg(a, b, M=m, atol=0, callback=steps.append)
    assert info == 0 and len(steps) < 20 and residual(a, x, b) <= 1e-5


def test_lobpcg(a):
    start = np.random.default_rng(3).normal(size=(a.shape[0], 3))
    m = nestchol.factor(a, method="drop").aspreconditioner()
    values, _ = lobpcg(a, start, M=m, largest=False, tol=1e-6, maxiter=40)
    assert min(values) == pytest.approx(8 * np.sin(np.pi / 62) ** 2)


def test_partition(a, b):
    x, report = nestchol.solve(a, b, method="drop", partition=np.arange(len(b)) // 300)
    assert report.leaves == 3 and residual(a, x, b) <= 1e-8
    with pytest.raises(ValueError, match="32 bits"):
        nestchol.factor(a, partition=np.full(len(b), 2**32))


@pytest.mark.parametrize(("hint", "rows"), [("near_null_space", 900), ("coordinates", 450)])
def test_hints(a, b, hint, rows):
    values = np.random.default_rng(4).uniform(size=(rows, 2))
    assert residual(a, nestchol.solve(a, b, **{hint: values})[0], b) <= 1e-8
    values[7, 1] = np.nan
    with pytest.raises(nestchol.InputError, match="entry 7 in column 1"):
        nestchol.factor(a, **{hint: values})


def test_every_option_takes_its_default(a, b):
    defaults = {name: option.default for name, option in nestchol.OPTIONS.items()}
    assert nestchol.solve(a, b, **defaults)[1].status == "converged"
    assert "exact" in nestchol.OPTIONS["method"].choices
    assert nestchol.OPTIONS["max_iterations"].kind is int


def test_numpy_scalars_and_none_as_options(a, b):
    options = {"tol": np.float32(1e-3), "leaves": np.int64(2), "kappa": None}
    assert nestchol.solve(a, b, method="drop", **options)[1].leaves == 2


def test_details_and_trace(a, b, tmp_path):
    with nestchol.factor(a, record=True, **WEAK) as f:
        f.solve(b)
        details = f.details()
        assert len(details["history"]) == f.report.iterations and details["tasks"]
        assert json.loads(json.dumps(asdict(f.report))).items() <= details.items()
        f.write_trace(tmp_path / "trace")
        assert "Paje" in (tmp_path / "trace").read_text()
        with pytest.raises(nestchol.Error) as caught:
            f.write_trace(tmp_path / "missing" / "trace")
        assert caught.value.status == "write_failed"
    with pytest.raises(ValueError, match="closed"):
        f.solve(b)


def test_no_convergence_carries_report_and_iterate(a, b):
    with pytest.raises(nestchol.NotConvergedError, match="3 iterations") as caught:
        nestchol.solve(a, b, max_iterations=3, **WEAK)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.report.iterations) == ("max_iterations", 3)
    assert residual(a, error.x, b) == pytest.approx(error.report.relative_residual)


def test_matrices_that_are_not_spd(a, b):
    with pytest.raises(nestchol.NotSymmetricError) as caught:
        nestchol.solve(sparse.tril(a), b)
    assert caught.value.report.status == "not_symmetric" and caught.value.x is None
    with pytest.raises(np.linalg.LinAlgError):
        nestchol.solve(a - sparse.identity(len(b)), b)


@pytest.mark.parametrize(
    ("keywords", "kind", "words"),
    [
        ({"colour": 1}, nestchol.InputError, "colour"),
        ({"method": "é" * 99}, nestchol.InputError, "must be one of"),
        ({"tol": -1}, nestchol.InputError, "-1"),
        ({"memory_limit": 100}, MemoryError, "memory"),
        ({"x0": np.ones((900, 2))}, ValueError, "x0 has shape"),
        ({"near_null_space": np.ones(900), "coordinates": [[0, 0]]}, ValueError, "not both"),
    ],
)
def test_bad_keywords(a, b, keywords, kind, words):
    with pytest.raises(kind, match=words):
        nestchol.solve(a, b, **keywords)


def test_bad_arrays(a, b):
    with pytest.raises(TypeError, match="ndarray"):
        nestchol.solve(a.toarray(), b)
    with pytest.raises(TypeError, match="complex"):
        nestchol.solve(1j * a, b)
    with pytest.raises(ValueError, match="square"):
        nestchol.solve(a[:5], b)
    with pytest.raises(ValueError, match=r"\(899,\)"):
        nestchol.solve(a, b[1:])
    with pytest.raises(nestchol.InputError, match="nan"):
        nestchol.solve(a, np.nan * b)


@pytest.mark.parametrize("name", ["indptr", "indices", "data"])
def test_short_arrays(a, name):
    setattr(a, name, getattr(a, name)[:-1])
    with pytest.raises(ValueError, match="too short"):
        nestchol.factor(a)


def test_hints_name_keywords(a, tmp_path):
    with pytest.raises(nestchol.NotSymmetricError, match=r"stored, so pass one_triangle=True$"):
        nestchol.factor(sparse.tril(a))
    with pytest.raises(nestchol.InputError, match="one_triangle is True"):
        nestchol.factor(a, one_triangle=True)
    with pytest.raises(nestchol.InputError, match="drop_tol must be"):
        nestchol.factor(a, drop_tol=-1)
    with pytest.raises(nestchol.InputError, match="record=True"):
        nestchol.factor(a).write_trace(tmp_path / "trace")
    with pytest.raises(nestchol.NotConvergedError, match="raise max_iterations and pass this x"):
        nestchol.solve(a, np.ones(900), max_iterations=1, **WEAK)


def test_only_a_given_tolerance_is_strict():
    a, b = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(90000, 90000)), np.full(90000, 0.1)
    _, report = nestchol.solve(a, b, tol=None)
    assert report.converged_by in ("error", "backward_error")
    assert report.backward_error < 1e-14
    with pytest.raises(nestchol.NotConvergedError, match="raise tol or"):
        nestchol.solve(a, b, tol=1e-8)
    with pytest.raises(nestchol.NotConvergedError, match="raise tol or"):
        nestchol.factor(a).solve(b, tol=1e-8)
