"""No output lands on another, or on an input."""

import itertools
import os
import unittest
from pathlib import Path

import numpy as np
from harness import CommandTest, laplacian

OUTPUTS = ["-o", "--trace", "--draw-tree", "--draw-history", "--draw-factor", "--pivots"]
SOLVE = ["solve", "a.mtx"]


class Paths(CommandTest):
    def setUp(self):
        super().setUp()
        self.save("a.mtx", laplacian(4))
        self.save("b.mtx", np.ones(16))
        (self.folder / "sub").mkdir()
        (self.folder / "here").symlink_to(".")

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def harmless_refusal(self, *arguments, **options):
        before = self.contents()
        self.refusal(*arguments, **options)
        self.assertEqual(self.contents(), before)

    def test_each_pair_of_outputs(self):
        for one, other in itertools.combinations(OUTPUTS, 2):
            self.harmless_refusal(f"{one} and {other} are the same", *SOLVE, one, "f", other, "f")

    def test_other_names_for_one_file(self):
        (self.folder / "sub/link").symlink_to("../f")
        names = ["./f", "sub/../f", "here/f", "sub/link", self.folder / "f"]
        for name in names:
            self.harmless_refusal("the same file", *SOLVE, "-o", "f", "--trace", name)
        (self.folder / "f").write_text("old")
        os.link(self.folder / "f", self.folder / "hard")
        for name in [*names, "hard"]:
            self.harmless_refusal("the same file", *SOLVE, "-o", "f", "--trace", name)
        self.call(*SOLVE, "-o", "g", "--trace", "sub/g")

    def test_standard_output_by_any_name(self):
        for name in "-", "/dev/stdout", "/dev/fd/1":
            self.refusal("standard output", *SOLVE, "-o", "-", "--trace", name)
            self.refusal("standard output", *SOLVE, "--json", "-o", name)
        self.refusal("standard output", *SOLVE, "--json", "--draw-tree", "/dev/stdout")
        with (self.folder / "x.mtx").open("w") as file:
            done = self.call(*SOLVE, "-o", "x.mtx", stdout=file)
            self.assertIn(b"converged", done.stderr)
            np.testing.assert_allclose(self.load("x.mtx"), np.ones((16, 1)))
            self.refusal("standard output", *SOLVE, "-o", "x.mtx", "--json", stdout=file)

    def test_an_output_over_an_input(self):
        for flag in OUTPUTS:
            self.harmless_refusal(f"{flag} would overwrite MATRIX", *SOLVE, flag, "./a.mtx")
        for flag in "--rhs", "--partition", "--near-null-space", "--coordinates":
            self.harmless_refusal(f"overwrite {flag}", *SOLVE, flag, "b.mtx", "-o", "b.mtx")
        self.harmless_refusal("overwrite --guess", *SOLVE, "--guess=b.mtx", "--trace=b.mtx")
        self.harmless_refusal("overwrite --rhs", *SOLVE, "--guess=b.mtx", "--rhs=b.mtx", "-ob.mtx")
        self.harmless_refusal("overwrite INPUT", "convert", "a.mtx", "here/a.mtx")
        self.harmless_refusal(
            "overwrite --rhs", "convert", "a.mtx", "b.mtx", "--rhs=b.mtx", "--format=petsc"
        )
        with (self.folder / "a.mtx").open() as file:
            self.harmless_refusal("overwrite MATRIX", "solve", "-", "-o", "a.mtx", stdin=file)
        with (self.folder / "a.mtx").open("a") as file:
            for command in "solve", "info", "compare":
                self.harmless_refusal("overwrite MATRIX", command, "a.mtx", stdout=file)

    def test_x_may_replace_its_guess(self):
        self.call(*SOLVE, "--guess", self.save("x.mtx", np.zeros(16)), "-o", "x.mtx")
        np.testing.assert_allclose(self.load("x.mtx"), np.ones((16, 1)))

    def test_outputs_may_all_be_discarded(self):
        flags = ["-o", os.devnull, "--trace", os.devnull]
        self.assertEqual(self.report(*SOLVE, *flags)["status"], "converged")
        with Path(os.devnull).open("w") as sink:
            self.call(*SOLVE, *flags, "--json", stdout=sink)


if __name__ == "__main__":
    unittest.main()
