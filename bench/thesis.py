"""Repeat the thesis's experiments. bench/thesis builds the command, and then calls this."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

import thesis_experiments as experiments
from measure.output import describe_machine
from measure.tables import table
from problems.catalogue import Cache
from replay_record import Command
from thesis_problems import FEM, register_problems

NAMES = ["splitting", "mapping", "dissection", "level-map", "level-structure"]


def parse_arguments() -> argparse.Namespace:
    """Read and check the command line."""
    parser = argparse.ArgumentParser("bench/thesis", description="Repeat the thesis's experiments.")
    add = parser.add_argument
    add("--only", nargs="+", choices=NAMES, default=NAMES, metavar="NAME", help=", ".join(NAMES))
    add("--quick", action="store_true", help="small problems, and fewer values of f")
    add("--counts", action="store_true", help="leave out all that depends on the clock")
    add("--repeats", type=int, default=3, help="take the median of this many timed runs (3)")
    add("--cache", type=Path, metavar="FOLDER", help="where the problems are kept")
    add("--output", type=Path, metavar="FOLDER", help="where the tables and plots go")
    add("--command", type=Path, required=True, help=argparse.SUPPRESS)
    add("--cores", type=int, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def main() -> None:
    """Print each experiment's table as it ends, and keep them all beside the plots."""
    register_problems()
    arguments = parse_arguments()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    arguments.output.mkdir(parents=True, exist_ok=True)
    machine = describe_machine(arguments.cores)
    lab = experiments.Laboratory(
        Command(arguments.command, ("--preset=thesis",)),
        Cache(arguments.cache, arguments.command),
        arguments.output,
        repeats=1 if arguments.counts else arguments.repeats,
        timed=not arguments.counts,
    )
    if arguments.quick:
        sizes, splits = list(FEM)[:4], [1, 2, 4, 8, 16, 24]
        jumps, mesh = "jump2d-250k", "fem3d-100k"
    else:
        sizes, splits = list(FEM), [1, 2, 3, 4, 6, 8, 12, 16, 20, 24]
        jumps, mesh = "jump2d-1m", "fem3d-830k"
    runs: list[Callable[[], str]] = [
        lambda: experiments.splitting(lab, sizes, splits),
        lambda: experiments.mapping(lab, jumps, arguments.cores),
        lambda: experiments.dissection(lab, mesh),
        lambda: experiments.level_map(lab, "jump2d-40k"),
        lambda: experiments.level_structure(lab, "lap2d-16k"),
    ]
    sections = []
    for name in arguments.only:
        sections.append(runs[NAMES.index(name)]())
        print(sections[-1], flush=True)
    sections.append(table("Machine", ["item", "value"], machine.items()))
    (arguments.output / "thesis.md").write_text("\n".join(sections))
    print(f"Tables and plots: {arguments.output}")


if __name__ == "__main__":
    main()
