"""The model problems against their definitions."""

import unittest

import numpy as np
import scipy.sparse as sp
from harness import CommandTest, laplacian


class Generate(CommandTest):
    def make(self, *arguments):
        self.call("generate", *arguments, "-o", "a.mtx")
        return sp.csr_matrix(self.load("a.mtx"))

    def test_laplacians(self):
        for side in 1, 2, 7:
            self.assertEqual((self.make("lap2d", side) != laplacian(side, 2)).nnz, 0)
            self.assertEqual((self.make("lap3d", side) != laplacian(side, 3)).nnz, 0)

    def test_patches_and_harmonic_means(self):
        a = self.make("jump2d", 40, "--patch=4", "--decades=3")
        k = -a.diagonal(1)[::4].reshape(40, 10)
        np.testing.assert_array_equal(k[::4], k[3::4])
        self.assertTrue(1 <= k.min() < 2 and 500 < k.max() <= 1000)
        self.assertAlmostEqual(a[3, 4], -2 / (1 / k[0, 0] + 1 / k[0, 1]))

    def test_anisotropy(self):
        a = self.make("contrast3d", 8)
        self.assertAlmostEqual(a[0, 64] / a[0, 1], 100)
        self.assertGreater(np.linalg.eigvalsh(a.toarray()).min(), 0)

    def test_power_law(self):
        a = self.make("powerlaw", 5000, "--edges=3", "--shift=0.25")
        np.testing.assert_array_equal(a @ np.ones(5000), 0.25)
        self.assertEqual(sp.tril(a, -1).nnz, 3 * 5000 - 6)
        self.assertGreater(a.diagonal().max(), 100)

    def test_seeds(self):
        for family in "jump2d", "powerlaw":
            first, same, other = (self.make(family, 60, "--seed", seed) for seed in (1, 1, 2))
            self.assertEqual((first != same).nnz, 0)
            self.assertGreater((first != other).nnz, 0)

    def test_bad_usage(self):
        self.refusal("did you mean 'lap3d'?", "generate", "lap3D", 5, "-o", "a")
        self.refusal("from 1 to 1289", "generate", "lap3d", 2000, "-o", "a")
        self.refusal("whole number", "generate", "lap2d", 2.5, "-o", "a")
        self.refusal("powerlaw only", "generate", "lap2d", 5, "--shift=1", "-o", "a")
        self.refusal("expected -o", "generate", "lap2d", 5)


if __name__ == "__main__":
    unittest.main()
