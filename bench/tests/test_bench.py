"""The benchmark's own tests. Usage: test_bench.py FOLDER_OF_DRIVERS"""

import math
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from measure import contenders
from measure.launch import Launcher, Limit
from problems import assembly, files, lattice, mesh
from problems.catalogue import Problem
from problems.condition import scaled_condition

LAUNCHER = Launcher(Path(sys.argv.pop()), cores=1, options=())
GRID = mesh.refine(mesh.generate("block", 0.3))
PLENTY = Limit(60, 60)


class Problems(unittest.TestCase):
    def test_refined_cells_meet_face_to_face(self):
        faces = GRID.tetrahedra[:, [(0, 1, 2), (0, 1, 3), (0, 2, 3), (1, 2, 3)]].reshape(-1, 3)
        faces, uses = np.unique(np.sort(faces), axis=0, return_counts=True)
        self.assertEqual(uses.max(), 2)
        np.testing.assert_array_equal(faces[uses == 1], np.unique(np.sort(GRID.boundary), axis=0))

    def test_stretching_has_the_energy_of_the_continuum(self):
        poisson = 0.4
        a, points = assembly.elasticity(GRID, poisson)
        u = (points * [1, 0, 0]).ravel()
        corners = GRID.points[GRID.tetrahedra]
        volume = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).sum() / 6
        modulus = (1 - poisson) / ((1 + poisson) * (1 - 2 * poisson))
        self.assertAlmostEqual(u @ a @ u, modulus * volume)

    def test_rotation_needs_no_force_away_from_the_clamp(self):
        a, points = assembly.elasticity(GRID, 0.3)
        forces = (a @ np.cross(points, [1, 2, 3]).ravel()).reshape(-1, 3)
        self.assertLess(np.abs(forces[points[:, 0] > 0.5]).max(), 1e-12)

    def test_a_stretched_lattice_has_the_energy_of_the_continuum(self):
        poisson = 0.4
        modulus = (1 - poisson) / ((1 + poisson) * (1 - 2 * poisson))
        for axes, degree in ((2, 1), (3, 1), (3, 2)):
            a = lattice.solid(lattice.box(*[1] * axes), [2] * axes, degree, poisson)
            u = np.zeros((2 * degree, (2 * degree + 1) ** (axes - 1), axes))
            u[:, :, 0] = np.linspace(0, 1, 2 * degree + 1)[1:, None]
            self.assertAlmostEqual(u.ravel() @ a @ u.ravel(), modulus)

    def test_condition_of_a_rescaled_chain(self):
        for n in (10, 5000):  # Lanczos alone, and through a factorization
            scale = sparse.diags(np.logspace(0, 6, n))
            a = scale @ sparse.diags([-1, 2, -1], [-1, 0, 1], (n, n)) @ scale
            exact = math.tan(math.pi / (2 * n + 2)) ** -2
            self.assertAlmostEqual(scaled_condition(a) / exact, 1, delta=0.01)


class Runs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        path = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "solid.petsc"
        a, _ = assembly.elasticity(GRID, 0.3)
        files.write_matrix(path, a)
        cls.problem = Problem("solid", path, "product", block=3, condition=scaled_condition(a))

    def test_each_driver_solves(self):
        peers = contenders.BOOMERAMG[:2] + contenders.GAMG[:2] + contenders.CHOLMOD
        for contender in [contenders.nestchol(), *peers]:
            with self.subTest(contender.name):
                self.assertNotIn("failure", LAUNCHER.run(self.problem, contender, PLENTY))

    def test_each_direct_driver_factors_again(self):
        launcher = replace(LAUNCHER, direct=True)
        ours = contenders.nestchol("method=exact")
        for contender in [ours, contenders.CHOLMOD[0], contenders.MUMPS[0]]:
            with self.subTest(contender.name):
                record = launcher.run(self.problem, contender, PLENTY)
                self.assertNotIn("failure", record)
                self.assertLess(record["refactored"]["backward_error"], 1e-13)

    def test_a_large_residual_does_not_count(self):
        hasty = contenders.Contender("icc", "petsc", ("ksp_max_it=2",))
        self.assertRegex(LAUNCHER.run(self.problem, hasty, PLENTY)["failure"], "^residual")

    def test_a_large_error_does_not_count(self):
        strict = replace(self.problem, condition=1e-6)
        self.assertRegex(LAUNCHER.run(strict, contenders.ICC[0], PLENTY)["failure"], "^error")

    def test_a_run_is_stopped_at_its_limit(self):
        for contender in (contenders.BOOMERAMG[0], contenders.CHOLMOD_SERIAL):
            record = LAUNCHER.run(self.problem, contender, Limit(1e-4, 1e-4))
            self.assertEqual(record, {"failure": "> 0.0001"})


if __name__ == "__main__":
    unittest.main()
