"""Measure nestchol across ranks. bench/mpi builds the programs and then calls this."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure.arguments import make_parser, open_cache
from measure.contenders import BOOMERAMG, Contender, nestchol
from measure.launch import Launcher, Limit, Record, mpirun
from measure.output import describe_machine
from measure.race import Entry, Rules, ranked
from measure.tables import Cell, table
from problems.catalogue import RECIPES, Problem

LIMIT_SECONDS = 300
DISSECTIONS = ("clustered", "top")
Rows = Iterator[list[Cell]]


def across_ranks(*options: str) -> Contender:
    """Nestchol with one worker on each rank."""
    return Contender(" ".join(["nestchol-mpi", *options]), "nestchol-mpi", ("workers=1", *options))


@dataclass(frozen=True)
class Runner:
    """Runs the programs of one build."""

    build: Path
    repeats: int

    def launcher(self, ranks: int) -> Launcher:
        """For the harness's drivers."""
        return Launcher(self.build / "bench", ranks, ())

    def once(self, problem: Problem, contender: Contender, ranks: int) -> Record:
        """One run, whose x the harness has gathered and checked."""
        record = self.launcher(ranks).run(problem, contender, Limit(LIMIT_SECONDS, LIMIT_SECONDS))
        if "failure" in record:
            sys.exit(f"{problem.name}, {contender.name}, {ranks} ranks: {record}")
        return record

    def traffic(self, problem: Problem, ranks: int, iterations: int) -> list[Record]:
        """Each rank's figures for a solve that is cut short."""
        contender = across_ranks(f"max-iterations={iterations}")
        record = self.launcher(ranks).run(problem, contender, Limit(LIMIT_SECONDS, LIMIT_SECONDS))
        if record.get("iterations") != iterations:
            sys.exit(f"{problem.name} did not stop after {iterations} iterations: {record}")
        return list(record["ranks"])

    def one_process_memory(self, problem: Problem) -> tuple[float, float]:
        """The command's peak resident bytes, and the library's own peak."""
        command = [str(self.build / "src/cli/nestchol"), "solve", str(problem.matrix), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout
            report = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        return 1024 * usage.ru_maxrss, report["peak_bytes"]

    def largest_rank_memory(self, problem: Problem, ranks: int) -> tuple[float, float]:
        """The same for the ranks. The harness cannot tell, since it holds the whole matrix."""
        command = [str(self.build / "src/cli/mpi/nestchol-mpi"), "solve", str(problem.matrix)]
        output = subprocess.check_output([*mpirun(ranks), *command, "--json"])
        report = json.loads(output)
        return max(rank["peak_rss"] for rank in report["ranks"]), report["peak_bytes"]


def iterations(runner: Runner, problem: Problem) -> Rows:
    """Iterations on 2 to 4 ranks, over those of one process."""
    alone = runner.once(problem, nestchol(), 1)
    yield [problem.name, "one process", "", str(alone["iterations"]), 1, alone["residual"]]
    for dissection in DISSECTIONS:
        for ranks in (2, 3, 4):
            run = runner.once(problem, across_ranks(f"dissection={dissection}"), ranks)
            figures = [run["iterations"] / alone["iterations"], run["residual"]]
            yield [problem.name, str(ranks), dissection, str(run["iterations"]), *figures]


def traffic(runner: Runner, problem: Problem) -> Rows:
    """What one iteration sends: the difference between a longer solve and a shorter one."""
    few, many = 4, 8
    for ranks in (2, 3, 4):
        short, long = (runner.traffic(problem, ranks, count) for count in (few, many))
        messages, sent = (
            [
                (after[key] - before[key]) / (many - few)
                for before, after in zip(short, long, strict=True)
            ]
            for key in ("solve_messages", "solve_bytes")
        )
        rest = sum(rank["bytes_sent"] - rank["solve_bytes"] for rank in short)
        yield [problem.name, str(ranks), sum(messages), sum(sent), max(sent), rest / 1e6]


def memory(runner: Runner, problem: Problem) -> Rows:
    """The largest of 4 ranks against one process."""
    resident, library = runner.one_process_memory(problem)
    rank_resident, rank_library = runner.largest_rank_memory(problem, 4)
    yield [problem.name, "resident", resident / 1e6, rank_resident / 1e6, rank_resident / resident]
    yield [problem.name, "library", library / 1e6, rank_library / 1e6, rank_library / library]


def time(runner: Runner, problem: Problem) -> Rows:
    """Two ranks of one worker against one process of two, and BoomerAMG's best on two ranks."""
    rules = Rules(runner.launcher(2), runner.repeats, LIMIT_SECONDS, 1.4, None)
    ours = [nestchol("workers=2"), *(across_ranks(f"dissection={d}") for d in DISSECTIONS)]
    entries = [
        Entry(each, [runner.once(problem, each, 2) for _ in range(runner.repeats)]) for each in ours
    ]
    for entry in entries + ranked(rules.race(problem, BOOMERAMG).entries, "total")[:1]:
        figures = [entry.median(key) for key in ("iterations", "setup", "solve", "total")]
        yield [
            problem.name,
            entry.contender.name,
            *figures,
            figures[-1] / entries[0].median("total"),
        ]


TABLES = {
    "iterations": (iterations, "ranks|dissection|iterations|ratio|true residual"),
    "traffic": (
        traffic,
        "ranks|messages an iteration|bytes an iteration|most from one rank|other MB",
    ),
    "memory": (memory, "peak|one process, MB|largest of 4 ranks, MB|ratio"),
    "time": (time, "solver|iterations|set-up, s|solve, s|total, s|ratio"),
}


def parse_arguments() -> argparse.Namespace:
    """Read and check the command line."""
    parser = make_parser("mpi", "Measure nestchol across ranks.", repeats="of each timed run")
    add = parser.add_argument
    add("--tables", nargs="+", choices=TABLES, default=list(TABLES), help="default: all")
    add("--problems", nargs="+", choices=RECIPES, metavar="NAME", help="in place of the usual ones")
    return parser.parse_args()


def main() -> None:
    """Print the tables, and keep them in mpi.md."""
    arguments = parse_arguments()
    cache = open_cache(arguments)
    runner = Runner(arguments.build, arguments.repeats)
    machine = table("Machine", ["item", "value"], describe_machine(arguments.cores).items())
    sections = []
    for name in arguments.tables:
        measure, header = TABLES[name]
        usual = ["lap3d-8m", "fem3d-5.4m"] if name == "memory" else ["lap3d-1m", "fem3d-830k"]
        problems = map(cache.generated, arguments.problems or usual)
        rows = [row for problem in problems for row in measure(runner, problem)]
        sections.append(table(name.capitalize(), ["problem", *header.split("|")], rows))
        print(sections[-1], flush=True)
    (arguments.output / "mpi.md").write_text("\n".join([*sections, machine]))


if __name__ == "__main__":
    main()
