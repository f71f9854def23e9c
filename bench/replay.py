"""Predict the time on many workers from recorded runs. bench/replay builds, then calls this."""

from __future__ import annotations

import argparse
import math
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from measure.tables import Cell, table
from problems.catalogue import RECIPES, Cache
from replay_model import Machine, critical_path
from replay_record import PHASES, Command, Record, Report, read_record, total_seconds
from thesis_problems import register_problems

COLUMNS = (*PHASES, "total")
LEAVES_A_WORKER = 4
LEAST_SHARE = 0.01  # of the critical path, for a row of its own


def parse_arguments() -> argparse.Namespace:
    """Read and check the command line."""
    parser = argparse.ArgumentParser(
        "bench/replay",
        description="Predict nestchol's time on many workers from runs recorded on one.",
        epilog="Other arguments, such as --method=drop, go to `nestchol solve`.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("problem", help=f"a matrix file, or one of: {', '.join(RECIPES)}")
    add("--workers", type=int, nargs="+", default=[2, 4, 8, 16, 32, 64], metavar="P")
    add("--leaves", type=int, help="one tree for all (the next power of two from 4 P)")
    add("--bandwidth", type=float, metavar="GB/S", help="also predict PCG under this cap")
    add("--path-for", type=int, default=16, metavar="P", help="whose critical path to print (16)")
    add("--repeats", type=int, default=3, help="take the median of this many runs (3)")
    add("--cache", type=Path, metavar="FOLDER", help="where the problems are kept")
    add("--command", type=Path, required=True, help=argparse.SUPPRESS)
    add("--cores", type=int, required=True, help=argparse.SUPPRESS)
    arguments, others = parser.parse_known_args()
    arguments.command = Command(arguments.command, tuple(others))
    numbers = [*arguments.workers, arguments.path_for, arguments.repeats]
    if min(numbers + [x for x in (arguments.leaves, arguments.bandwidth) if x is not None]) <= 0:
        parser.error("counts and the bandwidth must be positive")
    return arguments


def measured(report: Report) -> dict[str, float]:
    """The seconds of each phase, and their total."""
    return {**{phase: report["seconds"][phase] for phase in PHASES}, "total": total_seconds(report)}


class Study:
    """The runs of one matrix. Each tree is recorded once."""

    def __init__(self, arguments: argparse.Namespace, matrix: Path) -> None:
        self.arguments, self.matrix = arguments, matrix
        self.recorded: dict[int, tuple[Report, Record]] = {}
        self.alone = self.run(workers=1)

    def run(self, **options: int) -> Report:
        """A measured run, without the record's own cost."""
        command: Command = self.arguments.command
        return command.typical(self.matrix, self.arguments.repeats, **options)

    def leaves(self, workers: int) -> int:
        """The size of the tree for this many workers."""
        return self.arguments.leaves or 1 << (LEAVES_A_WORKER * workers - 1).bit_length()

    def record(self, workers: int) -> tuple[Report, Record]:
        """One worker's run on the tree for `workers`."""
        leaves = self.leaves(workers)
        if leaves not in self.recorded:
            report = self.arguments.command.record(
                self.matrix, self.arguments.repeats, leaves=leaves
            )
            self.recorded[leaves] = report, read_record(report)
        return self.recorded[leaves]

    def check(self) -> str:
        """Prediction beside measurement, for the worker counts that this machine has."""
        rows: list[list[Cell]] = []
        for workers in (p for p in self.arguments.workers if p <= self.arguments.cores):
            report = self.run(workers=workers, leaves=self.leaves(workers))
            if report["workers"] != workers:
                continue
            predicted, real = Machine(workers).replay(self.record(workers)[1]), measured(report)
            rows += [
                [str(workers), c, real[c], predicted[c], f"{predicted[c] / real[c] - 1:+.0%}"]
                for c in COLUMNS
            ]
        header = ["workers", "phase", "measured", "predicted", "error"]
        return table("The replay against measured runs (seconds)", header, rows)

    def predictions(self, cap: float) -> str:
        """Speed-ups over one worker: on the same tree, and last on its own choice of tree."""
        rows: list[list[Cell]] = []
        for workers in self.arguments.workers:
            report, record = self.record(workers)
            one, many = measured(report), Machine(workers, cap * 1e9).replay(record)
            counts = [str(count) for count in (workers, report["leaves"], report["iterations"])]
            speed_ups = [one[c] / many[c] for c in COLUMNS]
            rows.append(
                [*counts, many["total"], *speed_ups, total_seconds(self.alone) / many["total"]]
            )
        header = ["workers", "leaves", "iterations", "seconds", *COLUMNS]
        limit = "no cap on bandwidth" if math.isinf(cap) else f"PCG capped at {cap:g} GB/s"
        header.append(f"total over {self.alone['leaves']} leaves on 1 worker")
        return table(f"Predicted speed-ups, {limit}", header, rows)

    def critical_path(self) -> str:
        """The work that no count of workers would shorten."""
        report, record = self.record(self.arguments.path_for)
        path = critical_path(record)
        length = sum(path.values())
        rows: list[list[Cell]] = [
            [phase, name, 1e3 * seconds, f"{seconds / length:.0%}"]
            for (phase, name), seconds in sorted(path.items(), key=lambda item: -item[1])
            if seconds >= LEAST_SHARE * length
        ]
        rows.append(
            ["all", f"1/{total_seconds(report) / length:.1f} of the work", 1e3 * length, ""]
        )
        title = f"The critical path with {report['leaves']} leaves"
        return table(title, ["phase", "work", "milliseconds", "share"], rows)


def with_random_side(command: Command, matrix: Path, path: Path) -> Command:
    """The command's own b = A 1 would be too easy for a factor that keeps row sums."""
    np.savetxt(path, np.random.default_rng(0).uniform(-1, 1, command.run("info", str(matrix))["n"]))
    return replace(command, arguments=(f"--rhs={path}", *command.arguments))


def main() -> None:
    """Print the check, the predictions and the critical path as Markdown."""
    register_problems()
    arguments = parse_arguments()
    matrix = Path(arguments.problem)
    if arguments.problem in RECIPES:
        arguments.cache.mkdir(parents=True, exist_ok=True)
        matrix = Cache(arguments.cache, arguments.command.path).generated(arguments.problem).matrix
    with TemporaryDirectory() as folder:
        arguments.command = with_random_side(arguments.command, matrix, Path(folder, "b.txt"))
        study = Study(arguments, matrix)
        print(f"{matrix.name}: n = {study.alone['n']}, method {study.alone['method']}\n")
        print(study.check(), flush=True)
        for cap in [math.inf, arguments.bandwidth] if arguments.bandwidth else [math.inf]:
            print(study.predictions(cap), flush=True)
        print(study.critical_path())


if __name__ == "__main__":
    main()
