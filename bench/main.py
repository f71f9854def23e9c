"""Time nestchol beside other solvers. bench/run builds the drivers and then calls this."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from measure import output, tables, verdicts
from measure.arguments import make_parser, open_cache
from measure.launch import Launcher
from measure.race import Race, Rules
from measure.suites import ACCURACY_CONTENDERS, SUITES
from problems.catalogue import Problem


def parse_arguments() -> argparse.Namespace:
    """Read and check the command line."""
    parser = make_parser(
        "run", "Time nestchol beside other solvers.", repeats="runs of nestchol and the best peers"
    )
    add = parser.add_argument
    add("suite", choices=SUITES, nargs="?", default="six", help="default: six")
    add("folder", type=Path, nargs="?", help="for the suite real: Matrix Market files")
    add("--problems", default="*", metavar="GLOB,...", help="only these, such as 'fem*,lap3d-1m'")
    add("--solvers", default="*", metavar="GLOB,...", help="only these, such as 'nestchol,boom*'")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="an option of nestchol")
    add("--limit", type=float, metavar="SECONDS", help="stop any run after this long")
    add("--patience", type=float, default=1.4, help="stop a peer at this times the best (1.4)")
    arguments = parser.parse_args()
    if (SUITES[arguments.suite].problems is None) != (arguments.folder is not None):
        parser.error("the suite real needs a folder, and the others take none")
    if arguments.patience < 1:
        parser.error("--patience must be at least 1")
    return arguments


def matches(name: str, globs: str) -> bool:
    """Whether one of the comma-separated patterns fits."""
    return any(fnmatch(name, glob) for glob in globs.split(","))


def chosen_problems(arguments: argparse.Namespace) -> Iterator[Problem]:
    """The suite's problems that were asked for, from the cache."""
    cache = open_cache(arguments)
    for name in SUITES[arguments.suite].problems or []:
        if matches(name, arguments.problems):
            yield cache.generated(name)
    for path in sorted(arguments.folder.glob("*.mtx*") if arguments.folder else []):
        name = path.name.partition(".mtx")[0]
        if matches(name, arguments.problems):
            yield cache.converted(name, path)


def nestchol_failed(races: list[Race]) -> bool:
    """Whether any of nestchol's runs was not a solve."""
    return any(entry.failure for race in races for entry in race.family("nestchol"))


def main() -> int:
    """Run one suite. The status is 1 if nestchol failed to solve a timed problem."""
    arguments = parse_arguments()
    suite = SUITES[arguments.suite]
    contenders = [each for each in suite.contenders if matches(each.name, arguments.solvers)]
    problems = list(chosen_problems(arguments))
    if not problems or not contenders:
        sys.exit("Nothing to run: check the folder, --problems and --solvers")

    machine = {"command": " ".join(sys.argv[1:]), **output.describe_machine(arguments.cores)}
    launcher = Launcher(
        arguments.build / "bench", arguments.cores, tuple(arguments.set), suite.direct
    )
    limit = arguments.limit or suite.limit
    rules = Rules(launcher, arguments.repeats, limit, arguments.patience, suite.reference)
    races = [rules.race(problem, contenders) for problem in problems]
    summary = [suite.verdict(races), tables.phases(races)]

    accuracy = []
    if arguments.folder and races[0].family("nestchol"):
        once = replace(rules, repeats=1)
        ones = [replace(problem, rhs="ones", condition=None) for problem in problems]
        accuracy = [once.race(problem, ACCURACY_CONTENDERS) for problem in ones]
        summary.append(verdicts.attainable_residual(accuracy))

    stem = arguments.output / arguments.suite
    output.write(stem, machine, races + accuracy, [*summary, tables.every_run(races)])
    print(*summary, f"Results: {stem}.md, .json and .png", sep="\n")
    return int(nestchol_failed(races))


if __name__ == "__main__":
    sys.exit(main())
