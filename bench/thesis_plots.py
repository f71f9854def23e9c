"""The experiments' plots."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from measure.tables import Cell

Rows = Sequence[Mapping[str, Cell]]

LEVEL_COLOURS = ["#f2f2f2", "#56b4e9", "#009e73", "#e69f00", "#d55e00", "#000000"]
LAST_LEVEL = len(LEVEL_COLOURS)  # stands for all from there on
LEVEL_NAMES = [*(f"level {level}" for level in range(1, LAST_LEVEL)), "later"]
DOTS_AN_INCH = 90


def against_splitting(rows: Rows, columns: Sequence[str], path: Path) -> None:
    """A panel for each column, with a line for each problem."""
    across = 3 if len(columns) <= 6 else 4
    down = math.ceil(len(columns) / across)
    figure = Figure(figsize=(3 * across + 1.5, 2.8 * down), layout="constrained")
    problems = [list(group) for _, group in groupby(rows, lambda row: row["n"])]
    colours = colormaps["viridis"](np.linspace(0.9, 0, len(problems)))
    for k, column in enumerate(columns):
        axes = figure.add_subplot(down, across, k + 1)
        for runs, colour in zip(problems, colours, strict=True):
            x, y = ([run[name] for run in runs] for name in ("f", column))
            axes.plot(x, y, ".-", color=colour, label=f"n = {runs[0]['n']:,}")
        axes.set_title(column, fontsize=10)
        axes.set(xlabel="f", yscale="log" if column == "error" else "linear")
        axes.grid(alpha=0.3)
    figure.axes[across - 1].legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=7)
    figure.savefig(path, dpi=DOTS_AN_INCH)


def bars(labels: Sequence[str], rows: Rows, columns: Sequence[str], path: Path) -> None:
    """A bar for each row, with the columns end to end."""
    figure = Figure(figsize=(8, 1.2 + 0.35 * len(rows)), layout="constrained")
    axes = figure.subplots()
    left = np.zeros(len(rows))
    for column in columns:
        widths = np.array([row[column] for row in rows])
        axes.barh(labels, widths, left=left, label=column)
        left += widths
    axes.invert_yaxis()
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path, dpi=DOTS_AN_INCH)


def level_maps(maps: Mapping[str, NDArray[np.int64]], path: Path) -> None:
    """Grids side by side, with each point in its level's colour."""
    figure = Figure(figsize=(4.6 * len(maps) + 1.2, 5), layout="constrained")
    for axes, (title, levels) in zip(figure.subplots(1, len(maps)), maps.items(), strict=True):
        colours = ListedColormap(LEVEL_COLOURS)
        image = axes.imshow(levels, colours, vmin=0.5, vmax=LAST_LEVEL + 0.5, interpolation="none")
        axes.set(title=title, xticks=[], yticks=[])
    key = figure.colorbar(image, ax=figure.axes, ticks=range(1, LAST_LEVEL + 1), shrink=0.6)
    key.set_ticklabels(LEVEL_NAMES)
    figure.savefig(path, dpi=DOTS_AN_INCH)
