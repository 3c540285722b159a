"""Pictures of an online log. They are drawn in floats, and decide nothing."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.inputs.columns import Reals
from certcp.reports.plots import (
    LARGEST,
    REQUIRED,
    TARGET,
    Axes,
    colour_of,
    in_percent,
    legend_below,
    new_axes,
)
from certcp.reports.words import counted, percent
from certcp.verdicts import INVALID

_POINTS = 1200
_ALARM = colour_of(INVALID)


class Series(NamedTuple):
    """Each round in floats, for pictures."""

    errors: NDArray[np.bool_]
    levels: Reals
    thresholds: Reals | None


def pictures(target: Fraction, series: Series, departure: int | None, widths: bool) -> list[Axes]:
    """Rolling coverage, the level, and the thresholds; twice those if they are half-widths."""
    alpha, (errors, levels, thresholds) = float(target), series
    rounds = np.arange(1, len(errors) + 1)
    span = max(min(100, len(errors) // 4), len(errors) // 50, 1)
    covered = np.cumsum(np.append(0, ~errors))
    coverage, level = new_axes(), new_axes()
    _trace(coverage, rounds[span - 1 :], (covered[span:] - covered[:-span]) / span, "covered")
    coverage.axhline(1 - alpha, color=TARGET, linestyle=":", label=f"target: {percent(1 - target)}")
    coverage.set(title=f"Coverage over the last {counted(span, 'round')}")
    _trace(level, rounds, _drawable(levels), "level")
    level.axhline(alpha, color=TARGET, linestyle=":", label=f"misses allowed: {percent(target)}")
    level.set(title="The miss rate aimed at in each round")
    in_percent(coverage.yaxis)
    in_percent(level.yaxis)
    drawn = [coverage, level]
    if thresholds is not None:
        size, name = new_axes(), "width" if widths else "threshold"
        finite = _drawable(thresholds)
        _trace(size, rounds, 2 * finite if widths else finite, name)
        for end, height, label, colour in ((1, 1, "infinite", _ALARM), (-1, 0, "empty", TARGET)):
            if len(marks := rounds[thresholds == end * np.inf]):
                shown = marks[np.unique(marks * _POINTS // len(rounds), return_index=True)[1]]
                edge: dict[str, Any] = {"transform": size.get_xaxis_transform(), "clip_on": False}
                label = f"{label}: {len(marks):,}"
                size.plot(shown, np.full(len(shown), height), "|", c=colour, label=label, **edge)
        size.set(title=f"{name.capitalize()} in each round", ylabel=name)
        drawn.append(size)
    for ax in drawn:
        if departure:
            ax.axvline(departure, color=_ALARM, linestyle="--", label=f"first fault: {departure:,}")
        ax.set(xlabel="round", xlim=(0, len(rounds) + 1))
        legend_below(ax, columns=3)
    return drawn


def _drawable(values: Reals) -> Reals:
    return np.where(np.abs(values) < LARGEST, values, np.nan)


def _trace(ax: Axes, rounds: NDArray[Any], values: Reals, label: str) -> None:
    """A line; on a long log, the band between the extremes of each short stretch."""
    if len(rounds) <= 2 * _POINTS:
        ax.plot(rounds, values, color=REQUIRED, linewidth=1, label=label)
        return
    starts = np.linspace(0, len(rounds), _POINTS, endpoint=False).astype(np.intp)
    low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    ax.fill_between(rounds[starts], low, high, color=REQUIRED, linewidth=0.8, label=label)
