"""For each suite, the table that answers its question."""

from __future__ import annotations

import math

from measure.race import Entry, Race, best
from measure.tables import Cell, geometric_mean, table, time_or_failure, winner

# On a real matrix nestchol should stay under this many times the best peer, plus these seconds.
WORST_RATIO, WORST_SLACK = 3, 0.005
LEAST_SECONDS = 0.002  # a shorter time counts as this
# Where rounding puts the tolerance out of reach, its residual should be this close to CHOLMOD's.
RESIDUAL_RATIO = 10


def _counted(entries: list[Entry]) -> float:
    return max(best(entries), LEAST_SECONDS)


def _with_means(rows: list[tuple[list[Cell], list[float]]]) -> list[list[Cell]]:
    """Rows of labels and ratios, and under them the ratios' geometric means."""
    means = [geometric_mean(column) for column in zip(*(row[1] for row in rows), strict=True)]
    blanks = [""] * (len(rows[0][0]) - 1)
    return [*([*labels, *ratios] for labels, ratios in rows), ["geometric mean", *blanks, *means]]


def against_multigrid(races: list[Race]) -> str:
    """Speed-ups over BoomerAMG, over any peer, and over BoomerAMG's solve phase."""

    def row(race: Race) -> tuple[list[Cell], list[float]]:
        ours, amg, peers = race.family("nestchol"), race.family("boomeramg"), race.peers()
        labels = [race.problem.name, time_or_failure(ours), time_or_failure(amg)]
        ratios = [best(amg) / best(ours), best(peers) / best(ours)]
        reuse = best(amg, "reuse") / best(ours, "reuse")
        return [*labels, best(peers), winner(peers)], [*ratios, reuse]

    header = ["problem", "nestchol", "BoomerAMG", "best peer", "which"]
    header += ["over BoomerAMG", "over best peer", "solve phase"]
    return table("Seconds, and nestchol's speed-up", header, _with_means(list(map(row, races))))


def against_best_peer(races: list[Race]) -> str:
    """Nestchol's best time over the fastest peer's."""

    def row(race: Race) -> tuple[list[Cell], list[float]]:
        ours, peers = race.family("nestchol"), race.peers()
        slow = best(ours) > WORST_RATIO * best(peers) + WORST_SLACK
        labels = [race.problem.name, time_or_failure(ours), time_or_failure(peers), winner(peers)]
        return [*labels, "yes" if slow else ""], [_counted(ours) / _counted(peers)]

    header = ["problem", "nestchol", "best peer", "which"]
    header += [f"over {WORST_RATIO} times + {WORST_SLACK} s", "nestchol / peer"]
    return table("Seconds against the fastest peer", header, _with_means(list(map(row, races))))


def against_direct_solvers(races: list[Race]) -> str:
    """In each figure, the best of the peers that finished over nestchol's."""
    figures = ["total", "refactor", "reuse", "peak_rss"]

    def row(race: Race) -> tuple[list[Cell], list[float]]:
        ours, peers = race.family("nestchol"), race.peers()
        labels = [race.problem.name, time_or_failure(ours), time_or_failure(peers), winner(peers)]
        return labels, [best(peers, figure) / best(ours, figure) for figure in figures]

    header = ["problem", "nestchol", "best peer", "which"]
    header += ["from A to x", "refactor and solve", "further solve", "peak memory"]
    return table("Seconds, and nestchol's gain", header, _with_means(list(map(row, races))))


def attainable_residual(races: list[Race]) -> str:
    """Residuals beside CHOLMOD's, whether or not they reach the tolerance."""

    def row(race: Race) -> list[Cell]:
        ours, theirs = (race.family(family)[0].runs[0] for family in ("nestchol", "cholmod"))
        status = ours.get("status") or ours["failure"]
        residual, attainable = (run.get("residual", math.nan) for run in (ours, theirs))
        at_limit = status == "accuracy_limit" and residual <= RESIDUAL_RATIO * attainable
        good = at_limit or (status == "converged" and "failure" not in ours)
        return [race.problem.name, status, residual, attainable, "yes" if good else "no"]

    header = ["problem", "status", "nestchol", "CHOLMOD", "acceptable"]
    return table("Residuals for b = 1", header, map(row, races))


def growth(races: list[Race]) -> str:
    """The cost of each problem against the first of its family, and of 24 leaves against 2."""

    def cost(race: Race) -> tuple[float, float]:
        default = race.named("nestchol")
        return 1e9 * best(default) / best(default, "nnz"), best(default, "iterations")

    def row(race: Race) -> list[Cell]:
        family = race.problem.name.split("-")[0]
        first = next(other for other in races if other.problem.name.startswith(family))
        (time, iterations), (first_time, first_iterations) = cost(race), cost(first)
        few, many = (best(race.named(f"nestchol leaves={n}"), "iterations") for n in (2, 24))
        ratios = [time / first_time, iterations / first_iterations, many / few]
        return [race.problem.name, time, iterations, *ratios]

    header = ["problem", "ns / nonzero", "iterations", "growth of ns / nonzero"]
    header += ["growth of iterations", "iterations, 24 leaves / 2"]
    return table("Growth with the size and the tree", header, map(row, races))


def against_first_setting(races: list[Race]) -> str:
    """Each setting's iterations and speed-up by phase, against the first setting."""
    figures = ["analyse", "factor", "solve", "total"]
    rows: list[list[Cell]] = []
    for race in races:
        first = race.entries[0]
        for entry in race.entries:
            iterations = entry.median("iterations")
            speedups = [first.median(figure) / entry.median(figure) for figure in figures]
            ratio = iterations / first.median("iterations")
            rows.append([race.problem.name, entry.contender.name, iterations, ratio, *speedups])
    header = ["problem", "solver", "iterations", "ratio", *(f"{name} speed-up" for name in figures)]
    return table("Against the first setting", header, rows)
