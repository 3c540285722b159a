"""The two distributions, and the gap between them."""

import numpy as np

from certcp.reports.plots import (
    INK,
    LARGEST,
    REQUIRED,
    TARGET,
    Axes,
    in_percent,
    legend_below,
    new_axes,
)
from certcp.scores.columns import Scores, doubles
from certcp.shift.walks import Gap, Walk

_POINTS = 500
_GAP = "#b26a00"


def plot_distributions(
    calibration: Scores, new: Scores, gap: Gap, at: float, higher_is_better: bool, name: str
) -> Axes:
    """The axis leaves out the outermost hundredth, which could squeeze the rest into a corner."""
    ax, columns = new_axes(), [np.sort(doubles(x.keys)) for x in (calibration, new)]
    inner = np.linspace(0.005, 0.995, _POINTS)
    grid = np.unique(np.concatenate([[at], *(x[(inner * len(x)).astype(int)] for x in columns)]))
    grid = grid[np.abs(grid) < LARGEST]
    if len(grid):
        pad = (grid[-1] - grid[0]) / 25 or 1
        grid = np.concatenate([[grid[0] - pad], grid, [grid[-1] + pad]])
    for x, label, colour in zip(columns, ("calibration", "new"), (INK, REQUIRED), strict=True):
        counts = (
            len(x) - x.searchsorted(grid) if higher_is_better else x.searchsorted(grid, "right")
        )
        style = "steps-pre" if higher_is_better else "steps-post"
        ax.plot(grid, counts / len(x), drawstyle=style, color=colour, label=f"{label} ({len(x):,})")
    if gap.fall and abs(at) < LARGEST:
        shares = gap.calibration / len(calibration), gap.new / len(new)
        ax.plot([at, at], shares, color=_GAP, linewidth=3, label="largest gap")
    side = "above" if higher_is_better else "below"
    ax.set(xlabel=name, ylabel=f"cases at or {side} it", title=f"Calibration and new {name}s")
    in_percent(ax.yaxis)
    legend_below(ax, 3)
    return ax


def plot_gaps(walk: Walk, gap: Gap, name: str) -> Axes:
    ax = new_axes()
    places = np.unique(np.linspace(0, len(walk.new) - 1, 2 * _POINTS).astype(int))
    ours = np.append(0, walk.calibration[places] / walk.n)
    theirs = np.append(0, walk.new[places] / walk.m)
    ax.axhline(0, color=TARGET, linestyle="--")
    ax.plot(ours, 100 * (theirs - ours), ".-" if len(places) < 50 else "-", color=REQUIRED)
    if gap.fall:
        level = gap.calibration / walk.n
        change = [0, float(-100 * gap.fall)]
        ax.plot([level, level], change, color=_GAP, linewidth=3, label="largest gap")
    ax.set(
        xlabel=f"{name} in the calibration",
        ylabel="change, in percentage points",
        title=f"How {name} has changed" if name == "coverage" else "How each share has changed",
    )
    in_percent(ax.xaxis)
    legend_below(ax)
    return ax
