"""Messages number entries as the file does, and name the command's own flags."""

import struct
import unittest

import numpy as np
import scipy.io
import scipy.sparse as sp
from harness import CommandTest, laplacian

BANNER = "%%MatrixMarket matrix coordinate real general\n"


class Messages(CommandTest):
    def in_each_format(self, a):
        """The files' names, with the number of their first row."""
        self.call("convert", self.save("a.mtx", a, symmetry="general"), "a.petsc")
        scipy.io.hb_write(self.folder / "a.rua", a.tocsc())
        return [("a.mtx", 1), ("a.rua", 1), ("a.petsc", 0)]

    def assert_everywhere(self, words, name):
        self.refusal(words, "compare", name)
        self.assertIn(words, self.report("solve", name, status=2)["message"])
        self.assertIn(words, self.report("info", name)["reason"])
        self.assertIn(words, self.call("info", name).stdout.decode())

    def test_entries_of_a_matrix(self):
        skewed, negative = laplacian(4), laplacian(4)
        skewed[8, 9] = -2
        negative[9, 9] = -4
        for name, first in self.in_each_format(skewed):
            i, j = 8 + first, 9 + first
            self.assert_everywhere(f"({i}, {j}) is -2, but ({j}, {i}) is -1", name)
        for name, first in self.in_each_format(negative):
            self.assert_everywhere(f"({9 + first}, {9 + first}) is -4", name)

    def test_duplicates_that_overflow(self):
        text = f"{BANNER}2 2 2\n2 1 1e308\n2 1 1e308\n".encode()
        binary = struct.pack(">8i2d", 1211216, 2, 2, 2, 0, 2, 0, 0, 1e308, 1e308)
        for flags in [], ["--vectors"]:
            self.refusal("entry (2, 1) overflow", "convert", "-", "-", *flags, input=text)
            self.refusal("entry (1, 0) overflow", "convert", "-", "-", *flags, input=binary)

    def test_entries_of_vectors(self):
        self.save("a.mtx", laplacian(2))
        self.call("convert", self.save("p.mtx", np.array([0, 0, -1.0, 1])), "p.petsc", "--vectors")
        self.refusal("entry 3 is -1", "solve", "a.mtx", "--partition", "p.mtx")
        self.refusal("entry 2 is -1", "solve", "a.mtx", "--partition", "p.petsc")
        data = struct.pack(">2i4d", 1211214, 4, 1, 1, np.nan, 1)
        self.refusal("value 2, counted from 0, is nan", "solve", "a.mtx", "--rhs=-", input=data)
        self.save("huge.mtx", 1e308 * sp.csr_matrix([[1.5, 1], [1, 1.5]]))
        self.refusal("give --rhs", "solve", "huge.mtx")

    def test_one_triangle(self):
        hints = ["'symmetric' in the file's banner", "as in RSA", "MATAIJ"]
        for (name, _), hint in zip(self.in_each_format(sp.tril(laplacian(4))), hints, strict=True):
            self.assert_everywhere(hint, name)

    def test_a_value_out_of_range_names_its_flag(self):
        self.refusal("--drop-tol must be", "solve", "a.mtx", "--drop-tol=-1")
        self.refusal("--method must be", "solve", "a.mtx", "--method=fast")

    def test_only_a_given_tolerance_is_strict(self):
        line = ["solve", self.save("t.mtx", laplacian(90000, 1))]
        line += ["--rhs", self.save("b.mtx", np.full(90000, 0.1))]
        summary = self.call(*line).stdout.decode()
        self.assertRegex(summary, r"(estimated error|rounding allows), with a backward error of \d")
        self.refusal("raise --tol or leave it out", *line, "--tol=1e-8", status=1)

    def test_the_summary_tells_how_a_solve_converged(self):
        line = ["solve", self.save("a.mtx", laplacian(30)), "--method=drop"]
        self.assertNotIn(b"backward error", self.call(*line).stdout)
        self.assertIn(b"A-norm, with a backward error", self.call(*line, "--stop=energy").stdout)
        self.refusal("--guess, or leave out --method", *line, "--max-iterations=1", status=1)


if __name__ == "__main__":
    unittest.main()
