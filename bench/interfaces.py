"""Time nestchol through its interfaces. bench/interfaces builds them and then calls this."""

from __future__ import annotations

import argparse
import json
import math
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure.arguments import make_parser, open_cache
from measure.launch import MPI_SETTINGS, RESIDUAL_BOUND, Record
from measure.output import describe_machine
from measure.tables import Cell, table
from problems.catalogue import Problem

TRIAL = Path(__file__).with_name("interfaces_trial.py")
SMALL_GRIDS = ["1000", "25x40", "10x10x10"]
HIERARCHIES = ["ruge_stuben_solver", "smoothed_aggregation_solver"]


@dataclass(frozen=True)
class Runner:
    """Runs each trial in fresh processes, and keeps its fastest run."""

    build: Path
    pyamg_python: Path
    repeats: int

    def _fastest(self, *command: str | Path, **variables: str) -> Record:
        print(*command, file=sys.stderr)
        outputs = (
            subprocess.check_output(command, env=os.environ | variables, text=True)
            for _ in range(self.repeats)
        )
        records: list[Record] = [json.loads(output.splitlines()[-1]) for output in outputs]
        return min(records, key=lambda record: float(record["total"]))

    def c(self, problem: Problem) -> Record:
        """The C interface."""
        return self._fastest(self.build / "bench" / "time-nestchol", problem.matrix)

    def python(self, *arguments: str | Path) -> Record:
        """A trial of the Python package."""
        return self._fastest(
            sys.executable, TRIAL, *arguments, PYTHONPATH=str(self.build / "python")
        )

    def pyamg(self, problem: Problem, hierarchy: str) -> Record:
        """pyamg, in its own interpreter."""
        return self._fastest(self.pyamg_python, TRIAL, "pyamg", problem.matrix, hierarchy)

    def petsc(self, problem: Problem, *options: str) -> Record:
        """One PETSc process with the plug-in, and without mpirun, which would bind it to a core."""
        settings = {**MPI_SETTINGS, "ess_singleton_isolated": "1"}
        return self._fastest(
            self.build / "bench" / "time-petsc",
            problem.matrix,
            *options,
            PETSC_OPTIONS=f"-dll_append {self.build / 'petsc' / 'libpetscnestchol.so'}",
            **{f"OMPI_MCA_{name}": value for name, value in settings.items()},
        )


def seconds(record: Record) -> float:
    """The time of a run, if it solved the system."""
    return float(record["total"]) if record["residual"] <= RESIDUAL_BOUND else math.nan


def batch_row(runner: Runner, problem: Problem) -> list[Cell]:
    """Eight solves against one solve of eight."""
    run = runner.python("batch", problem.matrix)
    return [problem.name, run["separate"], seconds(run), seconds(run) / run["separate"]]


def interface_rows(runner: Runner, problem: Problem) -> Iterator[list[Cell]]:
    """Each way to solve one system. PETSc's assembly of its own matrix is timed and taken off."""
    c = runner.c(problem)
    assembly = runner.petsc(problem, "ksp_type=preonly", "pc_type=none")["setup"]
    plugin = ("pc_type=nestchol",)
    own_pcg = (*plugin, "ksp_type=preonly", "pc_nestchol_solve=true")
    runs = [
        ("C", c, 0),
        ("Python", runner.python("nestchol", problem.matrix), 0),
        ("PETSc, its CG", runner.petsc(problem, *plugin), assembly),
        ("PETSc, -pc_nestchol_solve", runner.petsc(problem, *own_pcg), assembly),
        *((f"pyamg, {name}", runner.pyamg(problem, name), 0) for name in HIERARCHIES),
    ]
    for name, run, excluded in runs:
        time = seconds(run) - excluded
        yield [problem.name, name, run["iterations"], run["residual"], time, time / seconds(c)]


def small_row(runner: Runner, grid: str) -> list[Cell]:
    """nestchol.solve against SciPy's direct solver."""
    run = runner.python("small", grid)
    return [grid, 1e3 * run["spsolve"], 1e3 * seconds(run), seconds(run) / run["spsolve"]]


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = make_parser(
        "interfaces",
        "Time many right-hand sides, the Python package and the PETSc plug-in.",
        repeats="runs of each trial, of which the best counts",
    )
    add = parser.add_argument
    add("--problems", default="lap3d-1m,fem3d-830k", metavar="NAME,...", help="(%(default)s)")
    add("--pyamg", type=Path, required=True, help=argparse.SUPPRESS)
    return parser.parse_args()


def main() -> None:
    """Print the tables, and keep them in a file."""
    arguments = parse_arguments()
    cache = open_cache(arguments)
    problems = [cache.generated(name) for name in arguments.problems.split(",")]
    machine = describe_machine(arguments.cores)
    runner = Runner(arguments.build, arguments.pyamg, arguments.repeats)
    sections = [
        table(
            "Eight right-hand sides, in seconds (aim: a ratio of at most 0.5)",
            ["problem", "one by one", "together", "ratio"],
            [batch_row(runner, problem) for problem in problems],
        ),
        table(
            "Set-up and solve (aims: Python at most 1.1 times C, PETSc at most 1.5 times)",
            ["problem", "through", "iterations", "residual", "seconds", "over C"],
            [row for problem in problems for row in interface_rows(runner, problem)],
        ),
        table(
            "1,000 unknowns from Python, in milliseconds (aim: a ratio of at most 1)",
            ["grid", "spsolve", "nestchol.solve", "ratio"],
            [small_row(runner, grid) for grid in SMALL_GRIDS],
        ),
        table("Machine", ["item", "value"], machine.items()),
    ]
    path = arguments.output / "interfaces.md"
    path.write_text("\n".join(sections))
    print(*sections, f"Results: {path}", sep="\n")


if __name__ == "__main__":
    main()
