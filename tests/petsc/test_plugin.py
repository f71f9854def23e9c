"""The plug-in, loaded into a PETSc program that was built without it."""

import math
import os
import re
import subprocess

import pytest

CG = "-ksp_type cg -ksp_norm_type unpreconditioned -ksp_rtol 1e-9"
OURS = f"{CG} -pc_type nestchol"
ONE_ITERATION = "-pc_nestchol_solve -pc_nestchol_method sample -pc_nestchol_max_iterations 1"


def run(options, launcher="", fails=False):
    command = [*launcher.split(), os.environ["PROGRAM"], "-dll_append", os.environ["PLUGIN"]]
    process = subprocess.run(
        [*command, *options.split()],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
        timeout=120,
    )
    output = process.stdout + process.stderr
    assert (process.returncode != 0) == fails, output
    return output


def solves(output):
    """For each solve by name: the reason, the iterations and the residual."""
    rows = re.findall(r"^solve (\w+) (\w+) (\d+) (\S+)$", output, re.MULTILINE)
    assert len(rows) >= 5 and rows[-1][0] == "smaller", output
    return {name: (reason, int(count), float(residual)) for name, reason, count, residual in rows}


def assert_solved(output, most_iterations):
    for reason, iterations, residual in solves(output).values():
        assert reason.startswith("CONVERGED"), output
        assert iterations <= most_iterations and residual <= 1e-8, output


@pytest.mark.parametrize("method", ["auto", "drop", "sample", "exact"])
def test_cg(method):
    assert_solved(run(f"{OURS} -side 100 -pc_nestchol_workers 2 -pc_nestchol_method {method}"), 60)


def test_diagonal_is_jacobi():
    ours = solves(run(f"{OURS} -side 30 -pc_nestchol_method diagonal"))
    theirs = solves(run(f"{OURS} -side 30 -pc_type jacobi"))
    assert ours["first"][0] == theirs["first"][0]
    assert abs(ours["first"][1] - theirs["first"][1]) <= 1


@pytest.mark.parametrize("form", ["mpiaij", "baij", "sbaij", "dense", "baij -mat_block_size 2"])
def test_other_formats(form):
    assert_solved(run(f"{OURS} -side 12 -mat_type {form} -mat_ignore_lower_triangular"), 60)


def test_own_pcg():
    options = "-pc_nestchol_solve -pc_nestchol_method sample -pc_nestchol_tol 1e-9"
    output = run(f"-ksp_type preonly -pc_type nestchol {options} -ksp_view")
    assert_solved(output, 1)
    assert "own PCG" in output


def test_only_a_given_tolerance_is_strict():
    shift = 1e-9 - (4 - 4 * math.cos(math.pi / 31))  # which leaves 1e-9 as the least eigenvalue
    options = f"-ksp_type preonly -pc_type nestchol -pc_nestchol_solve -side 30 -shift {shift}"
    reason, _, residual = solves(run(options))["first"]
    assert reason.startswith("CONVERGED") and 1e-8 < residual < 1e-4
    assert solves(run(f"{options} -pc_nestchol_tol 1e-8"))["first"][0] == "DIVERGED_PC_FAILED"


def test_view_shows_options_and_refactoring_and_nothing_leaks():
    options = "-pc_nestchol_method drop -pc_nestchol_drop_tol 0.05"
    output = run(f"{OURS} {options} -ksp_view -malloc_debug -malloc_dump")
    counts = re.findall(r"factorizations since the analysis: (\d)", output)
    assert (counts[0], counts[1], counts[-1]) == ("1", "2", "1")
    assert output.count("option drop-tol: 0.05") == output.count("  method: drop") == len(counts)
    assert "pc.c" not in output


def test_help_lists_the_option_table():
    output = run(f"{OURS} -help")
    assert "-pc_nestchol_max_iterations" in output and "auto|drop|sample|exact" in output


def test_indefinite_matrix_fails_one_solve_only():
    outcomes = solves(run(f"{OURS} -shift -1 -pc_nestchol_method exact"))
    assert outcomes["first"][0] == "DIVERGED_PC_FAILED"
    assert outcomes["shifted"][0] == "CONVERGED_RTOL"


def test_own_pcg_that_does_not_converge_is_a_failure():
    outcomes = solves(run(f"{OURS} {ONE_ITERATION}"))
    assert outcomes["first"][0] == "DIVERGED_PC_FAILED"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-pc_nestchol_kappa 0.5", "-pc_nestchol_kappa: kappa must be"),
        ("-pc_type bjacobi -sub_pc_type nestchol -sub_pc_nestchol_drop_tol x", "-sub_pc_nestchol_"),
        ("-pc_nestchol_memory_limit 1000", "(see -pc_nestchol_memory_limit)"),
        (f"{ONE_ITERATION} -ksp_error_if_not_converged", "(see -pc_nestchol_max_iterations"),
        ("-skew 0.5", "not symmetric"),
        ("-shift -1 -pc_nestchol_method exact -ksp_error_if_not_converged", "positive definite"),
    ],
)
def test_errors_carry_the_message(options, words):
    messages = re.findall(r"nestchol: .*", run(f"{OURS} {options}", fails=True))
    assert words in messages[0]


def test_one_triangle_is_refused_in_petscs_terms():
    output = run(f"{OURS} -upper", fails=True)
    assert "-mat_type sbaij" in output and "NESTCHOL_" not in output
    assert_solved(run(f"{OURS} -upper -mat_type sbaij"), 60)


def on_ranks(count):
    return f"mpiexec -n {count} -x LD_PRELOAD={os.environ['PLUGIN']}"


@pytest.mark.parametrize(
    ("ranks", "options"),
    [
        (2, "-side 60 -pc_nestchol_method sample"),
        (3, "-pc_nestchol_method drop -pc_nestchol_dissection top"),
        (4, "-side 12 -mat_type sbaij -mat_ignore_lower_triangular"),
        (3, "-side 2"),
    ],
)
def test_a_distributed_matrix(ranks, options):
    assert_solved(run(f"{OURS} {options}", on_ranks(ranks)), 40)


def test_own_pcg_across_ranks():
    options = "-ksp_type preonly -pc_type nestchol -pc_nestchol_solve -pc_nestchol_tol 1e-9"
    assert_solved(run(f"{options} -pc_nestchol_method sample", on_ranks(2)), 1)


def test_a_failure_across_ranks_ends_one_solve_only():
    outcomes = solves(run(f"{OURS} -shift -1 -pc_nestchol_method exact", on_ranks(2)))
    assert outcomes["first"][0] == "DIVERGED_PC_FAILED"
    assert outcomes["shifted"][0] == "CONVERGED_RTOL"


def test_without_threads_in_mpi_only_blocks_are_preconditioned():
    assert "LD_PRELOAD" in run(OURS, "mpiexec -n 2", fails=True)
    assert_solved(run(f"{CG} -pc_type bjacobi -sub_pc_type nestchol", "mpiexec -n 2"), 60)


def assert_only_the_nan_is_lost(output, expected="DIVERGED_NANORINF"):
    outcomes = solves(output)
    reason, _, residual = outcomes.pop("nan")
    assert reason == expected and math.isnan(residual), output
    for reason, _, residual in outcomes.values():
        assert reason.startswith("CONVERGED") and residual <= 1e-7, output


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("krylov", ["cg", "gmres", "bcgs"])
def test_a_nan_fails_one_solve_only(krylov, ranks):
    options = f"-ksp_type {krylov} -ksp_rtol 1e-10 -pc_type nestchol -spoil"
    assert_only_the_nan_is_lost(run(options, on_ranks(ranks)))


@pytest.mark.parametrize("ranks", [1, 2])
def test_preonly_passes_a_nan_on_as_with_cholesky(ranks):
    expected = solves(run("-ksp_type preonly -pc_type cholesky -spoil"))["nan"][0]
    options = "-ksp_type preonly -pc_type nestchol -pc_nestchol_solve -spoil"
    assert_only_the_nan_is_lost(run(options, on_ranks(ranks)), expected)


@pytest.mark.parametrize(
    ("ranks", "outer"),
    [
        (1, "bjacobi -sub_pc_type nestchol"),
        (1, "bjacobi -sub_pc_type nestchol -sub_pc_nestchol_solve"),
        (1, "gamg -mg_coarse_pc_type nestchol -renew"),  # gamg 3.18 does not survive KSPReset
        (4, "telescope -pc_telescope_reduction_factor 2 -telescope_pc_type nestchol"),
    ],
)
def test_a_nan_does_not_fail_an_outer_preconditioner(ranks, outer):
    options = f"-ksp_type cg -ksp_rtol 1e-10 -side 16 -spoil -pc_type {outer}"
    assert_only_the_nan_is_lost(run(options, on_ranks(ranks)))


def test_a_failed_factorization_outlasts_a_solve():
    outcomes = solves(run(f"{OURS} -spoil -shift -1 -pc_nestchol_method exact"))
    assert outcomes["next"][0] == outcomes["set_again"][0] == "DIVERGED_PC_FAILED"


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_replaced_matrix_is_analysed_afresh(ranks):
    output = run(f"{OURS} -replace", on_ranks(ranks))
    assert_solved(output, 60)
    assert solves(output)["replaced"][1] <= 2


@pytest.mark.parametrize("reduction", [1, 2, 4])
def test_telescope(reduction):
    inner = "-telescope_pc_type nestchol -telescope_pc_nestchol_method sample -ksp_view"
    options = f"-pc_type telescope -pc_telescope_reduction_factor {reduction} {inner}"
    output = run(f"{CG} {options}", on_ranks(4))
    assert_solved(output, 40)
    assert "  method: sample" in output


def test_blocks_of_two_ranks_each():
    options = "-pc_type bjacobi -pc_bjacobi_blocks 2 -sub_pc_type nestchol"
    assert_solved(run(f"{CG} {options}", on_ranks(4)), 60)
