"""One run of one contender in a fresh process, and the verdict on its solution."""

from __future__ import annotations

import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure.contenders import Contender
from problems.catalogue import Problem

Record = dict[str, Any]  # a driver's JSON object, with a "failure" if the run does not count

TOLERANCE = 1e-8
RESIDUAL_BOUND = 1.01 * TOLERANCE  # a peer may stop on its recurrence, which drifts a little
ERROR_FACTOR = 10
STABLE = 1e-14  # a backward error that only rounding has left
ALARM_STATUSES = (-signal.SIGALRM, 128 + signal.SIGALRM)  # of a process, and through mpirun

MPI_DRIVERS = ("boomeramg", "petsc", "mumps", "nestchol-mpi")
# This machine alone, over shared memory. A run past its limit is ended without delay.
MPI_SETTINGS = {
    "plm": "isolated",
    "pml": "ob1",
    "btl": "self,vader",
    "oob_tcp_if_include": "lo",
    "odls_base_sigkill_timeout": "0",
}


def mpirun(ranks: int) -> list[str]:
    """The start of a command line. Several ranks are bound to cores, which they may share."""
    binding = "core:overload-allowed" if ranks > 1 else "none"
    command = ["mpirun", "-n", str(ranks), "--oversubscribe", "--bind-to", binding]
    command += [word for setting in MPI_SETTINGS.items() for word in ("--mca", *setting)]
    return command + (["--allow-run-as-root"] if os.geteuid() == 0 else [])


@dataclass(frozen=True)
class Limit:
    """Seconds for the set-up, for set-up and solve together, and for the solve in any case."""

    setup: float
    total: float
    solve_grace: float = 0


def _failure(record: Record, problem: Problem, contender: Contender, direct: bool) -> str | None:
    """Why a finished run does not count as a solve."""
    if record.get("status", "converged") != "converged":
        return str(record["status"])
    excused = "stop=energy" in contender.arguments or (direct and record["backward_error"] < STABLE)
    if record["residual"] > RESIDUAL_BOUND and not excused:
        return f"residual {record['residual']:.0e}"
    if problem.condition and record["error"] > ERROR_FACTOR * TOLERANCE * problem.condition:
        return f"error {record['error']:.0e}"
    later = (record[part] for part in ("again", "refactored") if part in record)
    return next(filter(None, (_failure(run, problem, contender, direct) for run in later)), None)


@dataclass(frozen=True)
class Launcher:
    """Starts the drivers in `folder`. `options` are added to every run of nestchol.

    Among `direct` solvers, all also solve again and factor again, and none is given a tolerance.
    """

    folder: Path
    cores: int
    options: tuple[str, ...]
    direct: bool = False

    def _ranks(self, contender: Contender) -> int:
        return self.cores if contender.driver in MPI_DRIVERS and not contender.one_rank else 1

    def _command(self, problem: Problem, contender: Contender, limit: Limit) -> list[str]:
        command = mpirun(self._ranks(contender)) if contender.driver in MPI_DRIVERS else []
        command += [str(self.folder / f"time-{contender.driver}"), str(problem.matrix)]
        command += [f"--rhs={problem.rhs}", f"--block={problem.block}"]
        command += ["--again", "--refactor", "--tol=0"] if self.direct else [f"--tol={TOLERANCE}"]
        command += [f"--setup-limit={limit.setup}", f"--total-limit={limit.total}"]
        command += [f"--solve-grace={limit.solve_grace}"]
        command += [f"--coordinates={problem.coordinates}"] if contender.coordinates else []
        command += [] if contender.is_peer else ["--again", *self.options]
        return [*command, *contender.arguments]

    def _environment(self, contender: Contender) -> dict[str, str]:
        if not contender.is_peer:  # as the command nestchol-mpi sets it
            return {"OMPI_MCA_mpi_yield_when_idle": "1", **os.environ}
        threads = 1 if contender.serial else self.cores // self._ranks(contender)
        if contender.driver == "pardiso":
            return {**os.environ, "MKL_NUM_THREADS": str(threads)}
        # CHOLMOD's few OpenMP loops ask for four threads, which only slow OpenBLAS's own.
        return {**os.environ, "OPENBLAS_NUM_THREADS": str(threads), "OMP_THREAD_LIMIT": "1"}

    def run(self, problem: Problem, contender: Contender, limit: Limit) -> Record:
        """Time one solve."""
        process = subprocess.run(
            self._command(problem, contender, limit),
            env=self._environment(contender),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if process.returncode in ALARM_STATUSES:
            return {"failure": f"> {limit.total:.3g}"}
        if process.returncode:
            return {"failure": f"exit {process.returncode}", "message": process.stderr.strip()}
        record: Record = json.loads(process.stdout.splitlines()[-1])
        failure = _failure(record, problem, contender, self.direct)
        return {**record, "failure": failure} if failure else record
