"""All contenders on one problem: a screening round, then repeats of those that matter."""

from __future__ import annotations

import math
import statistics
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field

from measure.contenders import Contender
from measure.launch import Launcher, Limit, Record
from problems.catalogue import Problem

CLOSE = 1.15  # a peer's setting is repeated if it is within this factor of the best,
FINALISTS = 2  # and among this many
SLACK_SECONDS = 0.02  # so that jitter does not end the runs on small matrices


@dataclass
class Entry:
    """A contender's runs on one problem."""

    contender: Contender
    runs: list[Record] = field(default_factory=list)

    @property
    def failure(self) -> str | None:
        """Why the contender has no time here. One bad run is enough."""
        return next((run["failure"] for run in self.runs if "failure" in run), None)

    def median(self, figure: str) -> float:
        """The median of one of the drivers' figures; NaN after a failure.

        "reuse" is a solve with the set-up already done: nestchol's second, or a peer's only one.
        "refactor" is a factorization on the old analysis, and a solve.
        """
        if self.failure or not self.runs:
            return math.nan
        if figure == "reuse":
            return float(statistics.median(run.get("again", run)["solve"] for run in self.runs))
        if figure == "refactor":
            return float(statistics.median(run["refactored"]["total"] for run in self.runs))
        return float(statistics.median(run[figure] for run in self.runs))


def ranked(entries: Iterable[Entry], figure: str) -> list[Entry]:
    """The entries that solved the problem, best first."""
    solved = [entry for entry in entries if not math.isnan(entry.median(figure))]
    return sorted(solved, key=lambda entry: entry.median(figure))


def best(entries: Iterable[Entry], figure: str = "total") -> float:
    """The least median among the entries; NaN if none solved the problem."""
    return next((entry.median(figure) for entry in ranked(entries, figure)), math.nan)


@dataclass(frozen=True)
class Race:
    """A problem and its entries."""

    problem: Problem
    entries: list[Entry]

    def named(self, name: str) -> list[Entry]:
        """The entry of this name, or none if it was left out."""
        return [entry for entry in self.entries if entry.contender.name == name]

    def family(self, family: str | None) -> list[Entry]:
        """All settings of one solver."""
        return [entry for entry in self.entries if entry.contender.family == family]

    def peers(self) -> list[Entry]:
        """All but nestchol."""
        return [entry for entry in self.entries if entry.contender.is_peer]


@dataclass(frozen=True)
class Rules:
    """How machine time is spent."""

    launcher: Launcher
    repeats: int
    limit: float  # seconds for any run
    patience: float  # screening stops a peer at this multiple of the best peer's time
    reference: str | None  # a family whose best total and best solve are wanted, winner or not

    def _screening_limit(self, race: Race, contender: Contender) -> Limit:
        is_reference = contender.family == self.reference
        rivals = race.family(self.reference) if is_reference else race.peers()
        if not contender.is_peer or math.isnan(best(rivals)):
            return Limit(self.limit, self.limit)
        total = min(self.limit, self.patience * best(rivals) + SLACK_SECONDS)
        if is_reference:  # a slow set-up may still buy the fastest solve
            return Limit(min(self.limit, 2 * total), total, CLOSE * best(rivals, "reuse"))
        return Limit(total, total)

    def _finalists(self, race: Race) -> list[Entry]:
        reference = race.family(self.reference)
        contests = [(race.peers(), "total"), (reference, "total"), (reference, "reuse")]
        close = [
            entry
            for entries, figure in contests
            for entry in ranked(entries, figure)[:FINALISTS]
            if entry.median(figure) <= CLOSE * best(entries, figure)
        ]
        solved = [entry for entry in race.entries if not entry.failure]
        return [entry for entry in solved if entry in close or not entry.contender.is_peer]

    def _run(self, problem: Problem, entry: Entry, limit: Limit) -> None:
        record = self.launcher.run(problem, entry.contender, limit)
        entry.runs.append(record)
        outcome = record.get("failure") or f"{record['total']:.3g} s"
        print(f"{problem.name}: {entry.contender.name}: {outcome}", file=sys.stderr)
        if "message" in record:
            print(record["message"], file=sys.stderr)

    def race(self, problem: Problem, contenders: list[Contender]) -> Race:
        """Run each contender once, and then the finalists in turn."""
        race = Race(problem, [Entry(contender) for contender in contenders])
        for entry in race.entries:
            self._run(problem, entry, self._screening_limit(race, entry.contender))
        for entry in self._finalists(race) * (self.repeats - 1):
            self._run(problem, entry, Limit(self.limit, self.limit))
        return race
