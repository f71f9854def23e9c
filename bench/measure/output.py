"""A suite's results as files: every run in JSON, the tables in Markdown, and a plot."""

from __future__ import annotations

import json
import math
import os
import subprocess
from dataclasses import asdict
from pathlib import Path

from matplotlib.figure import Figure

from measure.race import Entry, Race, best
from measure.tables import table

PACKAGES = [
    "libstarpu-dev",
    "libhypre-dev",
    "libpetsc-real-dev",
    "libsuitesparse-dev",
    "libopenblas-dev",
]
VARIABLE_PREFIXES = ("OPENBLAS_", "OMP_", "STARPU_")


def _output_of(*command: str) -> str:
    here = Path(__file__).parent
    return subprocess.run(command, cwd=here, capture_output=True, text=True, check=False).stdout


def describe_machine(cores: int) -> dict[str, str]:
    """What a reader needs to judge or repeat the timings. Call it before they load the machine."""
    cpu = {row["field"]: row["data"] for row in json.loads(_output_of("lscpu", "--json"))["lscpu"]}
    versions = _output_of("dpkg-query", "--show", *PACKAGES).splitlines()
    return {
        "commit": _output_of("git", "describe", "--always", "--dirty").strip(),
        "processor": cpu.get("Model name:", "unknown"),
        "cores": str(cores),
        "load average at the start": f"{os.getloadavg()[0]:.2f}",
        **dict(line.split("\t", 1) for line in versions),
        **{name: text for name, text in os.environ.items() if name.startswith(VARIABLE_PREFIXES)},
    }


def _series(race: Race) -> dict[str, list[Entry]]:
    """Each of nestchol's settings alone, and each peer's settings together."""
    series: dict[str, list[Entry]] = {}
    for entry in race.entries:
        contender = entry.contender
        series.setdefault(contender.family if contender.is_peer else contender.name, []).append(
            entry
        )
    return series


def _plot(races: list[Race], path: Path) -> None:
    figure = Figure(figsize=(8, 1.8 + 0.3 * len(races)), layout="constrained")
    axes = figure.subplots()
    names = [race.problem.name for race in races]
    for label, marker in zip(_series(races[0]), "osD^vP", strict=False):
        times = [best(_series(race)[label]) for race in races]
        if not all(map(math.isnan, times)):
            axes.plot(times, range(len(races)), marker, label=label, alpha=0.8)
    axes.set_yticks(range(len(races)), names)
    axes.set(xscale="log", ylim=(len(races) - 0.5, -0.5))
    axes.set_xlabel("seconds for set-up and solve (no mark: stopped or failed)")
    axes.grid(which="both", alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path, dpi=120)


def write(stem: Path, machine: dict[str, str], races: list[Race], sections: list[str]) -> None:
    """Write `stem` with the endings .json, .md and .png. The plot shows the first kind of b."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    results = {"machine": machine, "races": [asdict(race) for race in races]}
    stem.with_suffix(".json").write_text(json.dumps(results, indent=1, default=str) + "\n")
    sections = [*sections, table("Machine", ["item", "value"], machine.items())]
    stem.with_suffix(".md").write_text("\n".join(sections))
    timed = [race for race in races if race.problem.rhs == races[0].problem.rhs]
    _plot(timed, stem.with_suffix(".png"))
