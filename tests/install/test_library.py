"""What `meson install` and `meson dist` give, used as another project would use it."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

SOURCE, BUILD = Path(os.environ["SOURCE"]), Path(os.environ["BUILD"])
VERSION = os.environ["VERSION"]
ANSWER = "u(1/2) = 0.25\n"

CMAKE_PROJECT = f"""
cmake_minimum_required(VERSION 3.16)
project(caller C Fortran)
find_package(nestchol 999 QUIET)
if(nestchol_FOUND)
  message(FATAL_ERROR "any version passes")
endif()
find_package(nestchol {VERSION} REQUIRED)
add_executable(shared first.c)
target_link_libraries(shared nestchol::nestchol m)
add_executable(static first.c)
target_link_libraries(static nestchol::static)
add_executable(rod rod.f90 ${{nestchol_FORTRAN_SOURCE}})
target_link_libraries(rod nestchol::nestchol)
"""
MESON_PROJECT = """
project('caller', 'c')
executable('first', 'first.c', dependencies: dependency('nestchol'))
"""
CPP_PROGRAM = """
#include <iostream>
#include <nestchol.h>
int main() { std::cout << nestchol_version(); }
"""


@pytest.fixture(autouse=True)
def examples(tmp_path):
    for name in ("first.c", "rod.f90"):
        shutil.copy(SOURCE / "examples" / name, tmp_path)


@pytest.fixture
def prefix(run, tmp_path):
    """An installation that has been moved from the prefix it was built for."""
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", tmp_path / "root")
    return tmp_path / "root" / os.environ["PREFIX"].lstrip("/")


@pytest.fixture
def libdir(prefix):
    return prefix / os.environ["LIBDIR"]


@pytest.fixture
def flags(run, prefix, libdir):
    """Ask pkg-config, which is shown no package but ours."""
    command = ["pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", "nestchol"]
    only_ours = {"PKG_CONFIG_LIBDIR": libdir / "pkgconfig", "PKG_CONFIG_PATH": ""}
    return lambda *more: run(*command, *more, **only_ours).split()


def test_shared_library_exports_the_header_and_no_more(run, prefix, libdir):
    library = libdir / f"libnestchol.so.{VERSION}"
    header = (prefix / "include" / "nestchol.h").read_text()
    declared = re.findall(r"^NESTCHOL_API [^(]*\b(nestchol_\w+)\(", header, re.MULTILINE)
    declared.append("nestchol_singletons_1")  # what copies of the library share
    assert sorted(run("nm", "-Dj", "--defined-only", library).split()) == sorted(declared)
    assert f"soname: [libnestchol.so.{VERSION.split('.')[0]}]" in run("readelf", "-d", library)


def test_installed_files_find_the_starpu_they_were_built_with(run, prefix, libdir):
    for file in (libdir / "libnestchol.so", prefix / "bin" / "nestchol"):
        found = re.search(r"libstarpu\S* => (\S+)", run("ldd", file))
        assert Path(found[1]).parent.samefile(os.environ["STARPU_LIBDIR"])
        assert str(BUILD) not in run("readelf", "-d", file)


def test_command(run, prefix):
    command = prefix / "bin" / "nestchol"
    run(command, "generate", "lap3d", "30", "-o", "a.mtx")
    assert json.loads(run(command, "solve", "a.mtx", "--json"))["status"] == "converged"
    assert (prefix / "share" / "man" / "man1" / "nestchol.1").stat().st_size > 0


def test_pkg_config_shared(run, flags, libdir):
    run("cc", "-std=c99", "-pedantic-errors", "first.c", "-o", "first", *flags(), "-lm")
    assert run("./first", LD_LIBRARY_PATH=libdir) == ANSWER


def test_pkg_config_static(run, flags, libdir):
    (libdir / "libnestchol.so").unlink()
    run("cc", "first.c", "-o", "first", *flags("--static"))
    assert run("./first") == ANSWER


def test_header_as_cpp(run, flags, libdir, tmp_path):
    (tmp_path / "main.cpp").write_text(CPP_PROGRAM)
    run("c++", "-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", "main.cpp", *flags())
    assert run("./a.out", LD_LIBRARY_PATH=libdir) == VERSION


def test_cmake(run, prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    run("cmake", "-GNinja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    assert run("build/shared") == run("build/static") == ANSWER
    assert run("build/rod").startswith("drop: ")


def test_tarball_as_a_subproject(run, tmp_path):
    run("meson", "dist", "-C", BUILD, "--no-tests", "--allow-dirty", "--formats", "gztar")
    subprojects = tmp_path / "subprojects"
    shutil.unpack_archive(BUILD / "meson-dist" / f"nestchol-{VERSION}.tar.gz", subprojects)
    (subprojects / f"nestchol-{VERSION}").rename(subprojects / "nestchol")
    (tmp_path / "meson.build").write_text(MESON_PROJECT)
    run("meson", "setup", "build", "--force-fallback-for=nestchol", "-Dbuildtype=plain")
    run("ninja", "-C", "build")
    assert run("build/first") == ANSWER
