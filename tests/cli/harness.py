"""Runs the built command, which NESTCHOL names, in a temporary folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp

COMMAND = os.environ["NESTCHOL"]
MATRICES = Path(
    os.environ.get("NESTCHOL_MATRICES", Path(__file__).resolve().parents[3] / "shared/matrices")
).resolve()
needs_matrices = unittest.skipUnless(MATRICES.is_dir(), "the public matrices are absent")


def laplacian(side, dimensions=2):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    grid = line
    for _ in range(dimensions - 1):
        grid = sp.kronsum(grid, line)
    return sp.csr_matrix(grid)


def residual(a, x, b):
    return np.linalg.norm(b - a @ x) / np.linalg.norm(b)


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *arguments, status=0, **options):
        """Run the command, and check its exit status unless that is None."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options
        line = [COMMAND, *map(str, arguments)]
        done = subprocess.run(line, cwd=self.folder, check=False, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def report(self, *arguments, **options):
        return json.loads(self.call(*arguments, "--json", **options).stdout)

    def refusal(self, cause, *arguments, status=2, **options):
        self.assertIn(cause, self.call(*arguments, status=status, **options).stderr.decode())

    def save(self, name, contents, **options):
        """Write a sparse matrix or columns as Matrix Market."""
        if not sp.issparse(contents):
            contents = np.reshape(contents, (len(contents), -1))
        scipy.io.mmwrite(self.folder / name, contents, precision=17, **options)
        return name

    def load(self, name):
        return scipy.io.mmread(self.folder / name)

    def as_read(self, path, *flags, **options):
        """A file as the command reads it, as a dense array."""
        self.call("convert", path, "as-read.mtx", *flags, **options)
        contents = self.load("as-read.mtx")
        return contents.toarray() if sp.issparse(contents) else contents
