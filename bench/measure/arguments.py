"""What the command lines of all benchmarks share. scripts/common.sh fills in the defaults."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from problems.catalogue import Cache

Number = TypeVar("Number", int, float)


def positive(kind: type[Number]) -> Callable[[str], Number]:
    """The type of an argument that must be above zero."""

    def number(text: str) -> Number:
        value = kind(text)
        if not value > 0:
            raise argparse.ArgumentTypeError(f"must be positive, and is {text}")
        return value

    return number


def make_parser(name: str, description: str, repeats: str) -> argparse.ArgumentParser:
    """A parser for bench/`name`. `repeats` says what that command does with repeated runs."""
    parser = argparse.ArgumentParser(f"bench/{name}", description=description, allow_abbrev=False)
    add = parser.add_argument
    add("--repeats", type=positive(int), default=3, help=f"{repeats} (%(default)s)")
    add("--cache", type=Path, metavar="FOLDER", help="where the problems are kept")
    add("--output", type=Path, metavar="FOLDER", help="where the results go")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    add("--cores", type=int, required=True, help=argparse.SUPPRESS)
    return parser


def open_cache(arguments: argparse.Namespace) -> Cache:
    """Make the folders for problems and results, and return the cache of problems."""
    for folder in (arguments.cache, arguments.output):
        folder.mkdir(parents=True, exist_ok=True)
    return Cache(arguments.cache, arguments.build / "src" / "cli" / "nestchol")
