"""The sections of a report, in Markdown. A figure that is missing is NaN, and prints as a dash."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence

from measure.race import Entry, Race, best, ranked

Cell = str | float


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if math.isnan(cell):
        return "-"
    return f"{cell:.0f}" if 1000 <= cell < 1e10 else f"{cell:.3g}"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """A titled table, padded so that it also reads well as plain text."""
    lines = [list(header), *([_text(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    padded = (" | ".join(map(str.ljust, line, widths)) for line in lines)
    return f"## {title}\n\n" + "".join(f"| {line} |\n" for line in padded)


def geometric_mean(ratios: Iterable[float]) -> str:
    """The mean of the ratios that exist, saying so if some do not."""
    ratios = list(ratios)
    known = [ratio for ratio in ratios if not math.isnan(ratio)]
    mean = _text(statistics.geometric_mean(known)) if known else "-"
    return mean if len(known) == len(ratios) else f"{mean} ({len(known)} of {len(ratios)})"


def winner(entries: list[Entry]) -> str:
    """The name of the fastest entry."""
    return next((entry.contender.name for entry in ranked(entries, "total")), "-")


def time_or_failure(entries: list[Entry]) -> Cell:
    """The best time; where there is none, the first entry's reason."""
    time = best(entries)
    return entries[0].failure or time if entries and math.isnan(time) else time


def every_run(races: list[Race]) -> str:
    """Each contender on each problem."""
    figures = ["reorder", "setup", "solve", "iterations", "residual"]

    def cells(entry: Entry) -> list[Cell]:
        return [len(entry.runs), time_or_failure([entry]), *map(entry.median, figures)]

    rows = [
        [race.problem.name, entry.contender.name, *cells(entry)]
        for race in races
        for entry in race.entries
    ]
    return table("Every setting (seconds)", ["problem", "solver", "runs", "total", *figures], rows)


def phases(races: list[Race]) -> str:
    """Nestchol's time, factor and memory."""
    figures = ["analyse", "factor", "solve", "reuse", "iterations", "levels", "leaves", "fill"]

    def row(race: Race, entry: Entry) -> list[Cell]:
        peak = entry.median("peak_rss")
        names = [race.problem.name, entry.contender.name, entry.runs[0].get("method", "-")]
        return [
            *names,
            time_or_failure([entry]),
            *map(entry.median, figures),
            peak / 1e6,
            peak / entry.median("nnz"),
        ]

    header = ["problem", "solver", "method", "total", *figures, "peak MB", "bytes / nnz"]
    rows = [row(race, entry) for race in races for entry in race.family("nestchol")]
    return table("nestchol by phase (seconds)", header, rows)
