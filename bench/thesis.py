"""Repeat the thesis's experiments. bench/thesis builds the command, and then calls this."""

from __future__ import annotations

import argparse
from collections.abc import Callable

import thesis_experiments as experiments
from measure.arguments import make_parser, open_cache
from measure.output import describe_machine
from measure.tables import table
from problems.catalogue import THESIS_MESHES
from replay_record import Command

NAMES = ["splitting", "mapping", "dissection", "level-map", "level-structure"]


def parse_arguments() -> argparse.Namespace:
    """Read and check the command line."""
    parser = make_parser(
        "thesis", "Repeat the thesis's experiments.", repeats="timed runs, whose median counts"
    )
    add = parser.add_argument
    add("--only", nargs="+", choices=NAMES, default=NAMES, metavar="NAME", help=", ".join(NAMES))
    add("--quick", action="store_true", help="small problems, and fewer values of f")
    add("--counts", action="store_true", help="leave out all that depends on the clock")
    return parser.parse_args()


def main() -> None:
    """Print each experiment's table as it ends, and keep them all beside the plots."""
    arguments = parse_arguments()
    cache = open_cache(arguments)
    machine = describe_machine(arguments.cores)
    lab = experiments.Laboratory(
        Command(cache.nestchol, ("--preset=thesis",)),
        cache,
        arguments.output,
        repeats=1 if arguments.counts else arguments.repeats,
        timed=not arguments.counts,
    )
    if arguments.quick:
        sizes, splits = list(THESIS_MESHES)[:4], [1, 2, 4, 8, 16, 24]
        jumps, mesh = "jump2d-250k", "fem3d-100k"
    else:
        sizes, splits = list(THESIS_MESHES), [1, 2, 3, 4, 6, 8, 12, 16, 20, 24]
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
