"""solve and info, as a user calls them."""

import unittest

import numpy as np
import scipy.sparse as sp
from harness import CommandTest, laplacian, residual


class Solve(CommandTest):
    def setUp(self):
        super().setUp()
        self.a = laplacian(30)
        self.save("a.mtx", self.a)

    def test_default_right_hand_side(self):
        report = self.report("solve", "a.mtx", "-o", "x.mtx")
        self.assertEqual((report["status"], report["n"], report["nnz"]), ("converged", 900, 4380))
        self.assertEqual(report["error"], abs(self.load("x.mtx") - 1).max())
        self.assertLess(report["error"], 1e-5)
        self.assertEqual(set(report["seconds"]), {"read", "startup", "analyse", "factor", "solve"})

    def test_several_right_hand_sides_and_a_guess(self):
        b = np.random.default_rng(1).normal(size=(900, 3))
        np.savetxt(self.folder / "b.csv", b, delimiter=",")
        self.assertNotIn("error", self.report("solve", "a.mtx", "--rhs", "b.csv", "-o", "x.mtx"))
        self.assertLess(residual(self.a, self.load("x.mtx"), b), 1e-8)
        again = self.report("solve", "a.mtx", "--rhs=b.csv", "--guess=x.mtx", "--tol=1e-6")
        self.assertEqual(again["iterations"], 0)

    def test_summary_and_tables(self):
        done = self.call("solve", "a.mtx", "--method=drop", "--workers=1", "--verbose")
        self.assertRegex(done.stdout.decode(), r"(?s)900 unknowns.*drop.*converged.*candidates")
        self.assertEqual(done.stderr, b"")
        table = self.report("solve", "a.mtx", "--leaves=3", "-v")["level_table"]
        self.assertEqual(sum(row["eliminated"] for row in table), 900)

    def test_x_is_written_without_convergence(self):
        flags = ["--method=drop", "--max-iterations=1", "-o", "x.mtx"]
        self.assertEqual(
            self.report("solve", "a.mtx", *flags, status=1)["status"], "max_iterations"
        )
        self.assertEqual(self.load("x.mtx").shape, (900, 1))

    def test_hints_and_trace(self):
        self.save("parts.mtx", np.arange(900) // 300)
        self.assertEqual(self.report("solve", "a.mtx", "--partition", "parts.mtx")["leaves"], 3)
        self.call("solve", "a.mtx", "--near-null-space", self.save("ones.mtx", np.ones(900)))
        vertices = np.random.default_rng(2).random((450, 2))
        self.call("solve", "a.mtx", "--coordinates", self.save("xy.mtx", vertices), "--trace=t")
        self.assertIn("%EventDef", (self.folder / "t").read_text())

    def test_files_that_do_not_fit(self):
        self.save("short.mtx", np.ones(5))
        self.refusal("columns of 900 entries", "solve", "a.mtx", "--rhs", "short.mtx")
        self.refusal("5 vertices", "solve", "a.mtx", "--coordinates", "short.mtx")
        self.save("halves.mtx", np.full(900, 0.5))
        self.refusal("entry 1 is 0.5", "solve", "a.mtx", "--partition", "halves.mtx")
        self.refusal("only one file", "solve", "-", "--rhs", "-")

    def test_refusals_as_json(self):
        self.save("half.mtx", sp.tril(self.a), symmetry="general")
        self.save("minus.mtx", -self.a)
        for name, status in [
            ("half.mtx", "not_symmetric"),
            ("minus.mtx", "not_positive_definite"),
            ('absent "\udcff"', "bad_input"),
        ]:
            report = self.report("solve", name, status=2)
            self.assertEqual((report["status"], set(report)), (status, {"status", "message"}))

    def test_suggestions(self):
        self.refusal("did you mean 'solve'?", "slove")
        self.refusal("did you mean '--tol'?", "solve", "a.mtx", "--tolerance=1")
        self.refusal("did you mean '--max-iterations'?", "solve", "a.mtx", "--max_iterations", "1")
        self.refusal("did you mean 'exact'?", "solve", "a.mtx", "--method", "exatc")
        self.refusal("abc", "solve", "a.mtx", "--tol", "abc")
        self.refusal("expected MATRIX", "solve")
        self.refusal("too many", "solve", "a.mtx", "b.mtx")

    def test_help(self):
        for command in [], ["solve"], ["info"], ["convert"], ["generate"]:
            self.assertIn(b"Examples:", self.call(*command, "--help").stdout)
        self.assertIn(b"--drop-tol", self.call("help", "solve").stdout)
        self.assertRegex(self.call("--version").stdout, rb"nestchol \d+\.\d+\.\d+")

    def test_info(self):
        facts = self.report("info", self.save("two.mtx", sp.block_diag([self.a, 3 * self.a])))
        self.assertEqual((facts["components"], facts["diagonal_max"]), (2, 12))
        self.save("half.mtx", sp.tril(self.a), symmetry="general")
        self.assertRegex(self.call("info", "half.mtx").stdout, rb"(?s)symmetric +no.*method +none")


if __name__ == "__main__":
    unittest.main()
