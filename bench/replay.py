"""Predict the time on many workers from recorded runs. bench/replay builds, then calls this."""

from __future__ import annotations

import argparse
import math
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from measure.arguments import make_parser, open_cache, positive
from measure.tables import Cell, table
from problems.catalogue import RECIPES
from replay_model import Machine, critical_path
from replay_record import PHASES, Command, Record, Report, read_record, total_seconds

COLUMNS = (*PHASES, "total")
LEAVES_A_WORKER = 4
LEAST_SHARE = 0.01  # of the critical path, for a row of its own


def parse_arguments() -> argparse.Namespace:
    """Read and check the command line."""
    parser = make_parser(
        "replay",
        "Predict nestchol's time on many workers from runs recorded on one.",
        repeats="runs, whose median counts",
    )
    parser.epilog = "Other arguments, such as --method=drop, go to `nestchol solve`."
    add = parser.add_argument
    add("problem", help=f"a matrix file, or one of: {', '.join(RECIPES)}")
    add("--workers", type=positive(int), nargs="+", default=[2, 4, 8, 16, 32, 64], metavar="P")
    add("--leaves", type=positive(int), help="one tree for all (the next power of two from 4 P)")
    add("--bandwidth", type=positive(float), metavar="GB/S", help="also predict PCG under it")
    add("--path-for", type=positive(int), default=16, metavar="P", help="of the critical path (16)")
    arguments, others = parser.parse_known_args()
    arguments.others = tuple(others)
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
    """Print the check, the predictions and the critical path, and keep them in replay.md."""
    arguments = parse_arguments()
    cache = open_cache(arguments)
    matrix = Path(arguments.problem)
    if arguments.problem in RECIPES:
        matrix = cache.generated(arguments.problem).matrix
    command = Command(cache.nestchol, arguments.others)
    with TemporaryDirectory() as folder:
        arguments.command = with_random_side(command, matrix, Path(folder, "b.txt"))
        study = Study(arguments, matrix)
        caps = [math.inf, arguments.bandwidth] if arguments.bandwidth else [math.inf]
        title = f"{matrix.name}: n = {study.alone['n']}, method {study.alone['method']}\n"
        sections = [title, study.check(), *map(study.predictions, caps), study.critical_path()]
    (arguments.output / "replay.md").write_text("\n".join(sections))
    print(*sections, sep="\n")


if __name__ == "__main__":
    main()
