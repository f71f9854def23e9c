"""nestchol-mpi, against what the files hold and against nestchol in one process."""

import gzip
import json
import os
import subprocess
import unittest
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from harness import CommandTest, laplacian, residual

A = laplacian(23)
N = A.shape[0]
B = np.random.default_rng(1).uniform(-1, 1, (N, 3))
BANNER = "%%MatrixMarket matrix coordinate real"
MATRIX_CLASS, VECTOR_CLASS = 1211216, 1211214


def petsc_bytes(integer, real):
    """A, and then B's first column, with these types."""
    parts = [
        ([MATRIX_CLASS, N, N, A.nnz, *np.diff(A.indptr), *A.indices], integer),
        (A.data, real),
        ([VECTOR_CLASS, N], integer),
        (B[:, 0], real),
    ]
    return b"".join(np.asarray(numbers, kind).tobytes() for numbers, kind in parts)


class RanksTest(CommandTest):
    def launch(self, ranks, *arguments, status=0, flags=()):
        line = ["mpirun", "-n", ranks, *flags, os.environ["NESTCHOL_MPI"], "solve", *arguments]
        done = subprocess.run(
            list(map(str, line)),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def shared_report(self, ranks, *arguments, **options):
        return json.loads(self.launch(ranks, *arguments, "--json", **options).stdout)

    def assert_solves(self, ranks, b, *arguments):
        report = self.shared_report(ranks, *arguments, "-o", "x.mtx")
        self.assertLess(residual(A, self.load("x.mtx"), b), 1.001e-8)
        return report

    def write(self, name, contents):
        (self.folder / name).write_bytes(contents.encode() if type(contents) is str else contents)
        return name

    def test_the_report_is_that_of_one_process_with_a_table_of_ranks(self):
        arguments = [self.save("A.mtx", A), "--rhs", self.save("b.mtx", B), "--method", "sample"]
        alone = self.report("solve", *arguments)
        for ranks in (1, 2, 3, 4):
            report = self.assert_solves(ranks, B, *arguments)
            table = report.pop("ranks")
            self.assertEqual(report.keys(), alone.keys())
            for key in ("status", "n", "nnz", "method", "right_hand_sides"):
                self.assertEqual(report[key], alone[key])
            self.assertEqual(sum(row["unknowns"] for row in table), N)
            self.assertEqual(report["peak_bytes"], max(row["peak_bytes"] for row in table))
            self.assertEqual([row["solve_bytes"] > 0 for row in table], [ranks > 1] * ranks)
            self.assertTrue(all(row["peak_rss"] > 1e6 for row in table))

    def test_a_ptscotch_with_wide_integers_is_refused(self):
        wide = next(Path("/usr/lib").glob("*/scotch-int64/libptscotch.so"), None)
        if not wide:
            self.skipTest("Debian's 64-bit PT-SCOTCH is not installed")
        arguments = [self.save("A.mtx", A), "--dissection", "top"]
        preload = f"LD_PRELOAD={wide}:{wide.with_name('libscotch.so')}"
        done = self.launch(2, *arguments, status=3, flags=["-x", preload])
        self.assertIn("64-bit integers", done.stderr)

    def test_petsc_files(self):
        self.assert_solves(3, B[:, :1], self.write("A.petsc", petsc_bytes(">i4", ">f8")))
        rounded = B[:, :1].astype(np.float32)
        self.assert_solves(4, rounded, self.write("B.petsc", petsc_bytes(">i8", ">f4")))
        self.call("convert", "A.petsc", "C.petsc", "--rhs", self.save("b.mtx", B))
        self.assert_solves(3, B, "C.petsc")
        vector = np.array([VECTOR_CLASS, N], ">i4").tobytes()
        self.write("b.petsc", b"".join(vector + b.astype(">f8").tobytes() for b in B.T))
        self.assert_solves(4, B, "A.petsc", "--rhs", "b.petsc")

    def test_text_files(self):
        lower = sp.tril(A, format="coo")
        entries = zip(lower.row + 1, lower.col + 1, lower.data, strict=True)
        lines = [f"{i} {j} {v}" if i % 2 else f"{j} {i} {v}" for i, j, v in entries]
        np.random.default_rng(2).shuffle(lines)
        self.write("A.mtx", "\r\n".join([f"{BANNER} symmetric", f"{N} {N} {len(lines)}", *lines]))
        np.savetxt(self.folder / "b.txt", B)
        self.assert_solves(3, B, "A.mtx", "--rhs", "b.txt")
        self.save("dense.mtx", A.toarray(), symmetry="symmetric")
        self.assert_solves(4, B[:, :1], "dense.mtx", "--rhs", self.save("row.mtx", B[:, :1].T))
        self.save("general.mtx", A, symmetry="general")
        self.save("b.mtx", sp.coo_matrix(B))
        report = self.assert_solves(2, B, "general.mtx", "--rhs", "b.mtx", "--guess", "b.txt")
        self.assertEqual(report["nnz"], A.nnz)

    def test_fewer_lines_than_ranks(self):
        self.write("one.mtx", f"{BANNER} general\n1 1 1\n1 1 4")
        self.assertEqual(self.shared_report(4, "one.mtx")["error"], 0)
        self.assertEqual(
            self.shared_report(3, self.write("0.mtx", f"{BANNER} general\n0 0 0"))["n"], 0
        )

    def test_the_summary_x_and_traces(self):
        small = self.save("A.mtx", laplacian(12))  # mpirun reads its x in one piece
        done = self.launch(2, small, "-o", "-", "--trace", "t", "--draw-tree", "s")
        self.assertEqual(done.stderr.count("converged"), 1)
        self.assertRegex(done.stderr, r"resident MB +sent MB\n +0 .*\n +1 ")
        self.assertLess(abs(self.load(self.write("x.mtx", done.stdout)) - 1).max(), 1e-6)
        self.assertTrue(all((self.folder / name).stat().st_size for name in ("t", "t.1", "s")))

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "there is one processor")
    def test_unbound_ranks_divide_the_cores(self):
        cores = self.report("solve", self.save("A.mtx", A), "--leaves", 2)["workers"]
        for ranks in (2, 4):
            table = self.shared_report(ranks, "A.mtx", flags=["--bind-to", "none"])["ranks"]
            self.assertEqual(len({row["first_processor"] for row in table}), min(ranks, cores))

    def test_bad_files_get_the_message_of_one_process(self):
        lines = [f"{BANNER} symmetric", "90 90 90", *(f"{i} {i} 2" for i in range(1, 91))]
        files = {
            "nan.mtx": "\n".join([*lines[:50], "49 49 nan", *lines[51:-1], "91 1 1"]),
            "short.mtx": "\n".join(lines[:-1]),
            "pair.mtx": "\n".join([*lines[:2], "1 90 1", *lines[4:], "90 1 1"]),
            "negative.mtx": "\n".join([*lines[:-1], "90 90 -2"]),
            "sum.mtx": "\n".join([*lines[:-2], "90 90 1e308", "90 90 1e308"]),
            "half.petsc": petsc_bytes(">i4", ">f8")[: -8 * (N + 1) - 4 * A.nnz],
            "complex.petsc": petsc_bytes(">i4", ">c8"),
            "short.petsc": petsc_bytes(">i4", ">f8")[: -20 * N],
        }
        for name, contents in files.items():
            alone = self.report("solve", self.write(name, contents), status=2)
            self.assertEqual(self.shared_report(3, name, status=2), alone)

    def test_one_triangle_is_named_with_the_files_numbers(self):
        lines = [f"{BANNER} general", "90 90 91", *(f"{i} {i} 2" for i in range(1, 91)), "90 1 1"]
        report = self.shared_report(3, self.write("half.mtx", "\n".join(lines)), status=2)
        self.assertRegex(report["message"], r"\(90, 1\) is 1.*'symmetric' in the file's banner$")

    def test_exit_statuses(self):
        self.write("A.gz", gzip.compress((self.folder / self.save("A.mtx", A)).read_bytes()))
        self.write("long.mtx", f"{BANNER} general\n2 2 1\n1 1 1\n2 2 1\n")
        self.write("sum.mtx", f"{BANNER} general\n{N} 1 2\n500 1 1e308\n500 1 1e308\n")
        (self.folder / "t.1").mkdir()
        for status, words, *arguments in [
            (1, "no convergence", "A.mtx", "--method=drop", "--max-iterations=1", "-o", "x.mtx"),
            (2, "uncompressed", "A.gz"),
            (2, "more entries", "long.mtx"),
            (2, "needs columns of 529", "A.mtx", "--rhs", self.save("b.mtx", B[1:])),
            (2, "one process only", "A.mtx", "--pivots", "p"),
            (2, "the same file", "A.mtx", "-o", "f", "--trace", "./f"),
            (2, "the same file", "A.mtx", "-o", "f.1", "--trace", "f"),
            (2, "would overwrite MATRIX", "A.mtx", "-o", "A.mtx"),
            (2, "entry (500, 1) overflow", "A.mtx", "--rhs", "sum.mtx"),
            (3, "cannot write", "A.mtx", "-o", "absent/x.mtx"),
            (3, "cannot write t.1", "A.mtx", "--trace", "t"),
        ]:
            self.assertEqual(self.launch(2, *arguments, status=status).stderr.count(words), 1)
        self.assertEqual(self.load("x.mtx").shape, (N, 1))


if __name__ == "__main__":
    unittest.main()
