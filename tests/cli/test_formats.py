"""Other readers' test files: each gives an independent reader's values, or its true cause."""

import bz2
import gzip
import io
import re
import tarfile
import unittest

import numpy as np
import scipy.io
import scipy.sparse as sp
from harness import MATRICES, CommandTest, needs_matrices
from numpy.testing import assert_array_equal

REFUSALS = {
    r"Ragusa16|can_": "pattern-only",
    r"cha\.|hermitian|complex": "complex",
    r"farm|\.rra": "rectangular",
    r"\.pse": "elemental",
    r"bad_value": "line 3: 'not_a_double' is not a number",
    r"out_of_range": "line 5: the row index 5000 is out of range",
    r"too_long": "line 7: there are more entries",
    r"truncated": "ends after 2 of the 12 entries",
}
VECTORS = [[101], [202], [0], [404]]


def matrix_market(data):
    """By SciPy, which wants a strict banner and no blank lines."""
    lines = [line.strip() for line in data.decode().lower().splitlines() if line.strip()]
    lines[0] = "%%MatrixMarket " + lines[0].split(maxsplit=1)[1]
    return sp.coo_matrix(scipy.io.mmread(io.BytesIO("\n".join(lines).encode()))).toarray(), None


def harwell_boeing(data):
    """Strictly by columns. SciPy reads few of these files."""
    lines = iter(data.decode().splitlines()[1:])
    has_sides = int(next(lines)[56:70].strip() or 0)
    kind, n, _, entries = next(lines).lower().split()[:4]
    layouts = re.findall(r"(\d+)[IEDF](\d+)", next(lines).upper())

    def array(layout, count):
        per_line, width = map(int, layout)
        fields = []
        while len(fields) < count:
            line = next(lines).replace("D", "E")
            fields += [line[k * width : (k + 1) * width] for k in range(per_line)]
        return np.array([float(field) for field in fields[:count]])

    def columns(count, entries, layout):
        start, rows = array(layouts[0], count + 1) - 1, array(layouts[1], entries) - 1
        return sp.csc_matrix((array(layout, entries), rows, start), (int(n), count)).toarray()

    sides = next(lines).split() if has_sides else None
    a = columns(int(n), int(entries), layouts[2])
    b = columns(int(sides[1]), int(sides[2]), layouts[3]) if sides else None
    return (a + np.tril(a, -1).T if kind[1] == "s" else a), b


def petsc(data, name):
    """With the sizes that the file's name states."""
    stream = io.BytesIO(data)
    integer, real = ">i8" if "int64" in name else ">i4", ">f4" if "float32" in name else ">f8"

    def take(kind, count):
        return np.frombuffer(stream.read(count * int(kind[2])), kind).astype(kind[1] + "8")

    _, n, _, entries = take(integer, 4)
    start, columns = np.r_[0, np.cumsum(take(integer, n))], take(integer, entries)
    a = sp.csr_matrix((take(real, entries), columns, start), (n, n)).toarray()
    return a, take(real, take(integer, 2)[1])[:, None]


def independent(path):
    data, name = path.read_bytes(), path.name
    if name.endswith(".tar.gz"):
        with tarfile.open(path) as tar:
            name = next(name for name in tar.getnames() if name.endswith((".mtx", ".rb")))
            data = tar.extractfile(name).read()
    else:
        data = {".gz": gzip.decompress, ".bz2": bz2.decompress}.get(path.suffix, bytes)(data)
    if name.startswith("petsc"):
        return petsc(data, name)
    return matrix_market(data) if ".mtx" in name else harwell_boeing(data)


@needs_matrices
class Formats(CommandTest):
    def check(self, path):
        causes = [cause for pattern, cause in REFUSALS.items() if re.search(pattern, path.name)]
        if causes:
            self.refusal(causes[0], "info", "-", input=path.read_bytes())
        elif path.name.startswith("vector"):
            assert_array_equal(self.as_read(path, "--vectors"), VECTORS)
        else:
            a, b = independent(path)
            assert_array_equal(self.as_read(path), a)
            self.assertEqual(self.report("info", path)["symmetric"], np.array_equal(a, a.T))
            if b is not None:
                assert_array_equal(self.as_read(path, "--vectors"), b)

    def test_every_file(self):
        for path in sorted((MATRICES / "formats").iterdir()):
            with self.subTest(path.name):
                self.check(path)


if __name__ == "__main__":
    unittest.main()
