"""Runs of the nestchol command, and the record of their tasks."""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path
from statistics import median
from typing import Any

Report = dict[str, Any]  # what `nestchol solve --json` prints

PHASES = ("analyse", "factor", "solve")
# Doubles that a sweep reads or writes for each unknown, beside the factor and the summand.
VECTOR_DOUBLES = {"forward": 7, "backward": 8, "residual": 5}
STREAMED = {
    "forward": ["factor_bytes"],
    "backward": ["factor_bytes", "summand_bytes"],
    "residual": ["summand_bytes"],
}


@dataclass(frozen=True)
class Command:
    """The built command, with arguments for each of its solves."""

    path: Path
    arguments: tuple[str, ...] = ()

    def solve(self, matrix: Path, **options: object) -> Report:
        """Solve in a fresh process. An option whose value is True is a bare flag."""
        return self.run("solve", str(matrix), *self.arguments, **options)

    def run(self, *arguments: str, **options: object) -> Report:
        """Any subcommand that prints JSON."""
        words = [str(self.path), *arguments, "--json"]
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            words.append(flag if value is True else f"{flag}={value}")
        process = subprocess.run(words, capture_output=True, text=True, check=False)
        if process.returncode:
            sys.exit(f"{' '.join(words)} ended with status {process.returncode}:\n{process.stderr}")
        report: Report = json.loads(process.stdout)
        return report

    def typical(self, matrix: Path, repeats: int, **options: object) -> Report:
        """Of several solves, the one with the median time."""
        reports = sorted((self.solve(matrix, **options) for _ in range(repeats)), key=total_seconds)
        return reports[(repeats - 1) // 2]

    def record(self, matrix: Path, repeats: int, **options: object) -> Report:
        """The same on one worker, where no task disturbs another, with every task listed."""
        return self.typical(matrix, repeats, workers=1, record="on", verbose=True, **options)


def total_seconds(report: Report) -> float:
    """From the matrix in to the solution out."""
    return float(sum(report["seconds"][phase] for phase in PHASES))


@dataclass(frozen=True)
class Task:
    """One task, as it is to be replayed."""

    name: str
    seconds: float  # with the runtime's own cost for it
    after: tuple[int, ...] = ()  # earlier tasks of its batch
    node: int = -1
    inner: bool = False  # its node is no leaf
    bound: bool = False  # to the worker that factored its node
    estimate: float = 0  # of its seconds, which is all that a scheduler knows
    traffic: float = 0  # bytes to and from memory; known in PCG only


@dataclass(frozen=True)
class Batch:
    """Tasks that all end before the next batch begins."""

    phase: str
    tasks: list[Task]
    lead: float = 0  # seconds of the calling thread before them
    submission: float = 0  # seconds that a worker takes to submit them, while others start on them


@dataclass(frozen=True)
class Record:
    """A whole solve."""

    batches: list[Batch]
    rest: dict[str, float]  # the calling thread's seconds at the ends of each phase


def _traffic(task: Report, nodes: list[Report]) -> float:
    if task["name"] not in STREAMED or task["node"] >= len(nodes):  # of a tree that was given up
        return 0
    node = nodes[task["node"]]
    vectors = 8 * VECTOR_DOUBLES[task["name"]] * (node["own"] + node["halo"])
    return float(vectors + sum(node[part] for part in STREAMED[task["name"]]))


def _cost_of_a_task(groups: list[list[Report]]) -> float:
    """The usual pause between two tasks of one batch."""
    in_time = (sorted(group, key=itemgetter("start")) for group in groups)
    pauses = [b["start"] - a["end"] for group in in_time for a, b in pairwise(group)]
    return float(median(pauses or [0]))


def read_record(report: Report) -> Record:
    """Split a one-worker run's time among its tasks and the gaps between its batches."""
    if report["workers"] != 1 or not report.get("tasks"):
        raise ValueError("a replay needs a run with --workers=1 --record=on --verbose")
    groups = [list(group) for _, group in groupby(report["tasks"], itemgetter("batch"))]
    overhead = _cost_of_a_task(groups)
    parents = {node["parent"] for node in report["nodes"]} - {-1}
    rest = {phase: report["seconds"][phase] for phase in PHASES}
    batches: list[Batch] = []
    first, last_end = 0, 0.0
    for group in groups:
        phase = group[0]["phase"]
        tasks = [
            Task(
                name=task["name"],
                seconds=task["end"] - task["start"] + overhead,
                after=tuple(earlier - first for earlier in task["after"]),
                node=task["node"],
                inner=task["node"] in parents,
                bound=task["mapped"] >= 0,
                estimate=task["estimate"],
                traffic=_traffic(task, report["nodes"]),
            )
            for task in group
        ]
        follows = bool(batches) and batches[-1].phase == phase
        gap = max(0, min(task["start"] for task in group) - last_end - overhead) if follows else 0
        # The last task of a round of PCG submits the next round.
        chained = follows and batches[-1].tasks[-1].name == "decide" and group[0]["iteration"] >= 0
        batches.append(Batch(phase, tasks, submission=gap) if chained else Batch(phase, tasks, gap))
        rest[phase] -= gap + sum(task.seconds for task in tasks)
        first, last_end = first + len(group), max(task["end"] for task in group)
    return Record(batches, {phase: max(0, seconds) for phase, seconds in rest.items()})
