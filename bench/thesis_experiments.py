"""The experiments. Each returns a Markdown table, and most leave a plot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from scipy.io import mmread

import thesis_plots as plots
from measure.tables import Cell, table
from problems.catalogue import Cache
from replay_model import Machine
from replay_record import Command, Report, read_record

MANY_WORKERS = 16
MANY_LEAVES = 16
TIMED = ("seconds", "work", "speed-up", "idle")  # a column with one of these words is a timing

Row = dict[str, Cell]


@dataclass(frozen=True)
class Laboratory:
    """Runs the published configuration. Unless it is `timed`, it reports counts alone."""

    command: Command
    cache: Cache
    output: Path
    repeats: int
    timed: bool

    def solve(self, problem: str, **options: object) -> Report:
        """The median run, with all its tables."""
        matrix = self.cache.generated(problem).matrix
        return self.command.typical(matrix, self.repeats, verbose=True, **options)

    def columns(self, rows: Sequence[Row]) -> list[str]:
        """Those that are to be shown."""
        return [name for name in rows[0] if self.timed or not any(word in name for word in TIMED)]

    def table(self, title: str, rows: Sequence[Row]) -> str:
        """In Markdown."""
        names = self.columns(rows)
        return table(title, names, [[row[name] for name in names] for row in rows])


def _stored_bytes(report: Report) -> float:
    return float(sum(node["summand_bytes"] + node["factor_bytes"] for node in report["nodes"]))


def _splitting_row(lab: Laboratory, problem: str, f: int, whole: Report, split: Report) -> Row:
    row: Row = {
        "n": split["n"],
        "f": f,
        **{name: split[name] for name in ("leaves", "levels", "fill", "iterations", "error")},
        "stored memory": _stored_bytes(split) / _stored_bytes(whole),
        "peak memory": split["peak_bytes"] / whole["peak_bytes"],
    }
    if not lab.timed:
        return row
    parallel = lab.solve(problem, split=f)
    predicted = Machine(MANY_WORKERS).replay(read_record(split))
    for phase in ("factor", "solve"):
        alone = whole["seconds"][phase]
        row[f"{phase} work"] = split["seconds"][phase] / alone
        row[f"{phase} speed-up on {parallel['workers']}"] = alone / parallel["seconds"][phase]
        row[f"{phase} speed-up on {MANY_WORKERS}, predicted"] = alone / predicted[phase]
    return row


def splitting(lab: Laboratory, problems: Sequence[str], splits: Sequence[int]) -> str:
    """What a finer tree costs and gains, against one leaf on one worker."""
    rows = []
    for problem in problems:
        runs = {f: lab.solve(problem, split=f, workers=1, record="on") for f in splits}
        rows += [_splitting_row(lab, problem, f, runs[1], run) for f, run in runs.items()]
    shown = [name for name in lab.columns(rows) if name not in ("n", "f", "leaves", "levels")]
    plots.against_splitting(rows, shown, lab.output / "splitting.png")
    return lab.table("Splitting fem3d; memory, work and speed-up are relative to f = 1", rows)


def _mapping_row(lab: Laboratory, problem: str, leaves: int, mapping: str, adjust: str) -> Row:
    options = {"leaves": leaves, "mapping": mapping, "backward_adjust": adjust}
    report = lab.solve(problem, **options)
    idle = sum(row["idle"] for row in report["worker_table"] if row["phase"] == "solve")
    return {
        "leaves": leaves,
        "mapping": mapping,
        "adjustment": adjust,
        "iterations": report["iterations"],
        "PCG seconds": report["seconds"]["solve"],
        "idle": f"{idle / report['workers'] / report['seconds']['solve']:.0%}",
    }


def mapping(lab: Laboratory, problem: str, cores: int) -> str:
    """Static against dynamic mapping, with and without the backward adjustment."""
    settings = product((2 * cores, 8 * cores), ("static", "dynamic"), ("on", "off"))
    rows = [_mapping_row(lab, problem, *setting) for setting in settings]
    if lab.timed:
        labels = ["{leaves} leaves, {mapping}, adjustment {adjustment}".format(**r) for r in rows]
        plots.bars(labels, rows, ["PCG seconds"], lab.output / "mapping.png")
    return lab.table(f"Mapping PCG on {problem}", rows)


def _dissection_row(report: Report, way: str) -> Row:
    nodes = report["nodes"]
    inner = {node["parent"] for node in nodes}
    leaves = [node["own"] for t, node in enumerate(nodes) if t not in inner]
    return {
        "dissection": way,
        "in separators": report["n"] - sum(leaves),
        "largest leaf / mean": max(leaves) * len(leaves) / sum(leaves),
        "fill": report["fill"],
        "iterations": report["iterations"],
        **{
            f"{phase} seconds": report["seconds"][phase] for phase in ("analyse", "factor", "solve")
        },
    }


def dissection(lab: Laboratory, problem: str) -> str:
    """The three ways to cut the tree. `full` goes on dissecting inside the leaves."""
    orderings = {"full": "nd", "top": "amd", "clustered": "amd"}
    rows = [
        _dissection_row(lab.solve(problem, dissection=way, ordering=order, leaves=MANY_LEAVES), way)
        for way, order in orderings.items()
    ]
    if lab.timed:
        phases = [name for name in rows[0] if "seconds" in name]
        plots.bars(list(orderings), rows, phases, lab.output / "dissection.png")
    return lab.table(f"Dissecting {problem} into {MANY_LEAVES} leaves", rows)


def level_map(lab: Laboratory, problem: str) -> str:
    """Which points of a square grid reach which level, with one leaf and with many."""
    maps, rows, path = {}, list[Row](), lab.output / "pivots.mtx"
    for leaves in (1, MANY_LEAVES):
        report = lab.solve(problem, leaves=leaves, pivots=path)
        level = mmread(path)[:, 2].astype(int)
        path.unlink()
        maps["1 leaf" if leaves == 1 else f"{leaves} leaves"] = level.reshape(
            math.isqrt(level.size), -1
        )
        counts = np.bincount(np.minimum(level, plots.LAST_LEVEL), minlength=plots.LAST_LEVEL + 1)
        rows.append(
            {
                **{name: report[name] for name in ("leaves", "levels", "fill", "iterations")},
                **dict(zip(plots.LEVEL_NAMES, counts[1:].tolist(), strict=True)),
            }
        )
    plots.level_maps(maps, lab.output / "level-map.png")
    return lab.table(f"Unknowns of {problem} by level", rows)


def level_structure(lab: Laboratory, problem: str) -> str:
    """The levels of one leaf under nested dissection, with the pattern that they leave."""
    picture = lab.output / "level-structure.svg"
    report = lab.solve(problem, leaves=1, ordering="nd", drop_tol=1e-3, draw_factor=picture)
    names = ("level", "candidates", "eliminated", "entries")
    rows = [
        {**{name: level[name] for name in names}, "kappa": level["kappa"] or "dense"}
        for level in report["level_table"]
    ]
    facts = f"fill {report['fill']:.2f}, {report['iterations']} iterations"
    return lab.table(f"Levels of {problem} with nested dissection and tau = 1e-3: {facts}", rows)
