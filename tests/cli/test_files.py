"""Compression, archives and pipes, and files that other programs wrote."""

import bz2
import gzip
import lzma
import shutil
import struct
import unittest

import numpy as np
import scipy.io
from harness import CommandTest, laplacian
from numpy.testing import assert_array_equal


class Files(CommandTest):
    def setUp(self):
        super().setUp()
        self.a = laplacian(6).toarray()
        self.text = (self.folder / self.save("a.mtx", laplacian(6))).read_bytes()

    def pack(self, kind, **members):
        (self.folder / "m").mkdir(exist_ok=True)
        for name, contents in members.items():
            self.save(f"m/{name}.mtx", contents)
        return shutil.make_archive(str(self.folder / "m"), kind, self.folder, "m")

    def test_compressed_on_standard_input(self):
        for compress in bytes, gzip.compress, bz2.compress, lzma.compress:
            assert_array_equal(self.as_read("-", input=compress(self.text)), self.a)
        self.refusal(
            "standard input: the file is damaged", "info", "-", input=gzip.compress(self.text)[:-30]
        )

    def test_collection_archive(self):
        x = np.arange(36.0)
        for kind in "gztar", "zip":
            path = self.pack(kind, m=laplacian(6), m_b=self.a @ x, m_x=x, m_coord=np.ones((36, 2)))
            self.call("solve", path, "-o", "x.mtx")
            np.testing.assert_allclose(self.load("x.mtx")[:, 0], x, atol=1e-5)
            assert_array_equal(self.as_read(path, "--vectors")[:, 0], self.a @ x)

    def test_unclear_archives(self):
        self.refusal("holds no matrix", "info", self.pack("tar", b=np.ones(3)))
        self.refusal("right-hand side has 3", "info", self.pack("tar", one=laplacian(2)))
        self.refusal("another matrix", "info", self.pack("tar", two=laplacian(2)))

    def test_harwell_boeing_from_scipy(self):
        scipy.io.hb_write(self.folder / "a.dat", laplacian(6).tocsc())
        assert_array_equal(self.as_read("a.dat"), self.a)

    def test_petsc_builds(self):
        for integer, value in "id", "if", "qd", "qf":
            layout = f">9{integer}3{value}2{integer}2{value}"
            data = struct.pack(layout, 1211216, 2, 2, 3, 2, 1, 0, 1, 1, 2, -1, 4, 1211214, 2, 5, 6)
            assert_array_equal(self.as_read("-", input=data), [[2, -1], [0, 4]])
            assert_array_equal(self.as_read("-", "--vectors", input=data), [[5], [6]])
        self.refusal(
            "complex", "info", "-", input=struct.pack(">6i2d", 1211216, 1, 1, 1, 1, 0, 2, 0)
        )
        self.refusal("with a vector", "info", "-", input=struct.pack(">2id", 1211214, 1, 1))

    def test_a_system_in_one_petsc_file(self):
        b = np.random.default_rng(1).normal(size=(36, 2))
        self.call("convert", "a.mtx", "--rhs", self.save("b.mtx", b), "-o", "s.petsc")
        assert_array_equal(self.as_read("s.petsc"), self.a)
        assert_array_equal(self.as_read("s.petsc", "--vectors"), b)
        self.refusal("PETSc", "convert", "a.mtx", "c.mtx", "--rhs", "b.mtx")


if __name__ == "__main__":
    unittest.main()
