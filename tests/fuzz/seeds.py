"""Write a first corpus for each fuzzer: seeds.py FOLDER."""

import bz2
import gzip
import io
import lzma
import struct
import sys
import tarfile
import zipfile
from pathlib import Path

SYMMETRIC = (
    b"%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 4\n"
    b"1 1 2\n2 1 -1.5e-3\n2 2 2.5D+01\n3 3 .12345678901234567890123\n"
)
ARRAY = b"%%MatrixMarket matrix array real general\n3 1\n1\n-2.5\n3e2\n"
BOEING = (
    b"title\n 5 1 1 2 1\nRSA 3 3 4 0\n(4I2) (4I2) (1P,3D10.2) (3F5.1)\n%s\n"
    b" 1 3 4 5\n 1 2 2 3\n  2.00D+00-1.500-003  2.50E 01\n      1.25\n%s"
)


def petsc(integer: str, value: str) -> list[bytes]:
    sparse = struct.pack(f">9{integer}3{value}", 1211216, 2, 2, 3, 2, 1, 0, 1, 1, 2, -1, 2)
    dense = struct.pack(f">4{integer}4{value}", 1211216, 2, 2, -1, 1, 2, 3, 4)
    vector = struct.pack(f">2{integer}2{value}", 1211214, 2, 1, 2)
    return [sparse + vector, sparse + dense, dense, vector * 40]


def archives() -> list[bytes]:
    members = {"m/m_b.mtx": ARRAY, "m/m.mtx": SYMMETRIC, "m/m_x.mtx": ARRAY}
    tarred, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tarred, mode="w") as tar, zipfile.ZipFile(zipped, "w") as zip_file:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
            zip_file.writestr(zipfile.ZipInfo(name), data)
    tar_bytes = tarred.getvalue()[:4096]
    compressed = [gzip.compress(tar_bytes, mtime=0), bz2.compress(ARRAY), lzma.compress(SYMMETRIC)]
    return [tar_bytes, zipped.getvalue(), *compressed]


SEEDS = {
    "matrix-market": [
        SYMMETRIC,
        ARRAY,
        b"%%MatrixMarket matrix array integer skew-symmetric\r\n3 3\r\n1\r\n0\r\n3",
        b"%%MatrixMarket vector coordinate double general\n4 2\n1 1\n4 2\n",
        b"%%MatrixMarket matrix coordinate real hermitian\n3 3 200\n" + b"1 2 1\n3 1 2\n" * 100,
    ],
    "harwell-boeing": [
        BOEING % (b"F 1 0", b"  1.0  2.0  3.0\n"),
        BOEING % (b"MNN 1 2", b" 1 3\n 1 3\n  1.0  2.0\n"),
        b"t\n3 1 1 1\nira 2 2 300 0\n(3I4) (10I1) (10(I2))\n   1 151 301\n"
        + b"1212121212\n" * 30
        + b" 1 2 3 4 5 6 7 8-910\n" * 30,
    ],
    "petsc": [seed for integer in "iq" for value in "fd" for seed in petsc(integer, value)],
    "columns": [b"b\n1\n2.5\n# note\n-3e1", b"1.5,2\n3,4\n" * 80, b"\xef\xbb\xbf1;2;\r\n3;4;\r\n"],
    "archive": archives(),
    "number": [b"-1.5e-3", b"9007199254740993", b"4.9406564584124654D-324", b"0." + b"3" * 800],
}

if __name__ == "__main__":
    for target, seeds in SEEDS.items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / f"seed-{number}").write_bytes(seed)
