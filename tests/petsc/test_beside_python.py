"""The plug-in and the Python package in one process, where each holds a copy of the library."""

import os
from ctypes import CDLL, POINTER, RTLD_GLOBAL, byref, c_double, c_int64, c_void_p

import numpy as np
from scipy import sparse

import nestchol

N = 2000
OPTIONS = (
    "-ksp_type cg -ksp_rtol 1e-12 -pc_type nestchol -pc_nestchol_leaves 4 -pc_nestchol_workers 2"
)


class Petsc:
    """As much of PETSc as one solve needs. The plug-in's own dependencies bring it in."""

    def __init__(self):
        self.library = CDLL(os.environ["PLUGIN"], RTLD_GLOBAL)
        self.call("PetscOptionsInsertString", None, OPTIONS.encode())
        self.call("PetscInitializeNoArguments")
        self.call("PetscDLLibraryRegister_petscnestchol")
        self.world = c_void_p.in_dll(self.library, "PETSC_COMM_WORLD")

    def call(self, name, *arguments):
        assert getattr(self.library, name)(*arguments) == 0, name

    def make(self, name, *arguments):
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        return handle

    def vector(self, array):
        data = array.ctypes.data_as(POINTER(c_double))
        return self.make("VecCreateSeqWithArray", self.world, c_int64(1), c_int64(N), data)

    def solver(self, a):
        n, one, insert = c_int64(N), c_int64(1), 1
        matrix = self.make("MatCreateSeqAIJ", self.world, n, n, c_int64(3), None)
        for i, j, value in zip(a.row, a.col, a.data, strict=True):
            row, column, entry = byref(c_int64(i)), byref(c_int64(j)), byref(c_double(value))
            self.call("MatSetValues", matrix, one, row, one, column, entry, insert)
        self.call("MatAssemblyBegin", matrix, 0)
        self.call("MatAssemblyEnd", matrix, 0)
        ksp = self.make("KSPCreate", self.world)
        self.call("KSPSetOperators", ksp, matrix, matrix)
        self.call("KSPSetFromOptions", ksp)
        return ksp

    def solve(self, ksp, b):
        x = np.zeros(N)
        self.call("KSPSolve", ksp, self.vector(b), self.vector(x))
        return x


def test_the_package_and_the_plugin_take_turns():
    a = sparse.diags([-1.0, 2.5, -1.0], [-1, 0, 1], shape=(N, N), format="coo")
    b = np.random.default_rng(1).normal(size=N)
    petsc = Petsc()
    ksp = petsc.solver(a)
    for _ in range(2):  # first the package starts StarPU, and then the plug-in has it
        with nestchol.factor(a, leaves=4, workers=2) as f:
            for _ in range(2):
                assert np.allclose(a @ petsc.solve(ksp, b), b)
                assert np.allclose(a @ f.solve(b), b, atol=1e-6)
            assert f.report.workers == 2
        assert np.allclose(a @ petsc.solve(ksp, b), b)
    petsc.call("KSPDestroy", byref(ksp))
    assert not petsc.library.starpu_is_initialized()
    petsc.call("PetscFinalize")
