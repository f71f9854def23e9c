"""Each way of installing the Python package, with the build tools that are already here."""

import os
import shutil
import sys
import zipfile

import pytest

SOURCE = os.environ["SOURCE"]
OFFLINE = ["--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir"]
UNOPTIMISED = "--config-settings=setup-args=-Doptimization=0"
JOB = """
import importlib.metadata, sys
import nestchol, numpy, scipy.sparse

line = scipy.sparse.diags([-1, 2, -1], [-1, 0, 1], shape=(50, 50))
a = scipy.sparse.kronsum(line, line)
expected = numpy.cos(numpy.arange(a.shape[0]))
x, report = nestchol.solve(a, a @ expected, workers=2)
assert abs(x - expected).max() < 1e-4 and report.scheduler != "none"
assert nestchol.__file__.startswith(sys.prefix)
assert nestchol.__version__ == importlib.metadata.version("nestchol")
print(report.status)
"""


@pytest.fixture
def python(run, tmp_path):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    return tmp_path / "venv" / "bin" / "python"


def hidden_or_built(folder, names):
    starts = (".", "build") if folder == str(SOURCE) else (".",)
    return [name for name in names if name.startswith(starts)]


def test_wheel_of_the_checkout(run, python, tmp_path):
    # Of a copy, since meson-python writes into the folder that it builds.
    shutil.copytree(SOURCE, tmp_path / "checkout", ignore=hidden_or_built)
    run(python, "-m", "pip", "wheel", *OFFLINE, UNOPTIMISED, "./checkout")
    (wheel,) = tmp_path.glob("nestchol-*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {"nestchol/py.typed", "nestchol/_core.pyi"} <= set(names)
    assert all(name.startswith("nestchol/") or ".dist-info/" in name for name in names)
    run(python, "-m", "pip", "install", *OFFLINE, wheel)
    assert run(python, "-c", JOB) == "converged\n"


def test_git_url(run, python):
    run(python, "-m", "pip", "install", *OFFLINE, UNOPTIMISED, f"git+file://{SOURCE}")
    assert run(python, "-c", JOB) == "converged\n"
