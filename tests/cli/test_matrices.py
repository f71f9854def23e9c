"""Real matrices, with the residual and the error recomputed here."""

import json
import unittest

import numpy as np
import scipy.io
import scipy.sparse as sp
from harness import MATRICES, CommandTest, needs_matrices, residual

TOL = 1e-8
SLACK = 1.05  # for rounding in the recomputed residual
ENERGY_ERROR = 1e-4  # in the A-norm, which a residual of TOL bounds by TOL * sqrt(condition)
PENALTY_ERROR = 1e-4  # in any entry of aft01, whose penalty rows blind both norms


@needs_matrices
class Matrices(CommandTest):
    def each(self, folder, check):
        for path in sorted((MATRICES / folder).iterdir()):
            a = sp.csr_matrix(scipy.io.mmread(path))
            for method in "auto", "drop":
                with self.subTest(path.name, method=method):
                    check(path, a, method, np.random.default_rng(1).uniform(-1, 1, a.shape[0]))

    def solve(self, path, method, b):
        """The exit status, the report's status, and x if it was written."""
        flags = ["--method", method, "--rhs", self.save("b.mtx", b), "-o", "x.mtx", "--json"]
        done = self.call("solve", path, *flags, status=None)
        x = self.load("x.mtx")[:, 0] if done.returncode in (0, 1) else None
        return done.returncode, json.loads(done.stdout)["status"], x

    def converge(self, path, a, method, b):
        code, status, x = self.solve(path, method, b)
        self.assertEqual((code, status), (0, "converged"))
        self.assertLess(residual(a, x, b), TOL * SLACK)
        return x

    def test_positive_definite(self):
        def check(path, a, method, exact):
            error = self.converge(path, a, method, a @ exact) - exact
            self.assertLess(abs(error @ (a @ error)), ENERGY_ERROR**2 * (exact @ (a @ exact)))
            if path.name.startswith("aft01"):
                self.assertLess(abs(error).max(), PENALTY_ERROR)

        self.each("spd", check)

    def test_not_positive_definite(self):
        def check(path, a, method, exact):
            code, status, x = self.solve(path, method, a @ exact)
            if code == 0:
                self.assertLess(residual(a, x, a @ exact), TOL * SLACK)
            else:
                cause = "not_symmetric" if (a != a.T).nnz else "not_positive_definite"
                self.assertEqual((code, status), (2, cause))

        self.each("not-spd", check)

    def test_singular(self):
        def check(path, a, method, exact):
            self.converge(path, a, method, a @ exact)
            code, status, x = self.solve(path, method, a @ exact + 1)
            self.assertEqual((code, status), (1, "inconsistent"))
            self.assertTrue(np.isfinite(x).all())

        self.each("singular", check)


if __name__ == "__main__":
    unittest.main()
