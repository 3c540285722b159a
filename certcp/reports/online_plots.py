"""Pictures of an online log. They are drawn in floats, and decide nothing."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from certcp.audit.online.results import OnlineAudit, Series
from certcp.exact.float_arrays import Reals
from certcp.exact.ratios import quotient
from certcp.exact.scores import as_scores
from certcp.online import Run
from certcp.reports.plots import COLOURS, LARGEST, REQUIRED, TARGET, legend_below, new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 1200
_ALARM = COLOURS["invalid"]


def online_pictures(result: Run | OnlineAudit, *, widths: bool = False) -> list["Axes"]:
    """Rolling coverage, the level, and the thresholds; twice those if they are half-widths."""
    if not result.rounds:
        return []
    alpha, (errors, levels, thresholds) = float(result.alpha), _series(result)
    departure = result.first_round if isinstance(result, OnlineAudit) and not result else None
    rounds = np.arange(1, len(errors) + 1)
    span = max(min(100, len(errors) // 4), len(errors) // 50, 1)
    covered = np.cumsum(np.append(0, ~errors))
    coverage, level = new_axes(), new_axes()
    _trace(coverage, rounds[span - 1 :], (covered[span:] - covered[:-span]) / span, "rolling")
    coverage.axhline(1 - alpha, color=TARGET, linestyle=":", label=f"target: {1 - alpha:.6g}")
    coverage.set(title=f"Coverage over the last {span:,} rounds", ylabel="coverage")
    _trace(level, rounds, _drawable(levels), "level")
    level.axhline(alpha, color=TARGET, linestyle=":", label=f"alpha: {alpha:.6g}")
    level.set(title="Level", ylabel="level")
    pictures = [coverage, level]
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
        size.set(title=name.capitalize(), ylabel=name)
        pictures.append(size)
    for ax in pictures:
        if departure:
            ax.axvline(departure, color=_ALARM, linestyle="--", label=f"departs: {departure:,}")
        ax.set(xlabel="round", xlim=(0, len(rounds) + 1))
        legend_below(ax, columns=4)
    return pictures


def _drawable(values: Reals) -> Reals:
    return np.where(np.abs(values) < LARGEST, values, np.nan)


def _series(result: Run | OnlineAudit) -> Series:
    if isinstance(result, OnlineAudit):
        return result.series
    levels = [quotient(top, result.level_denominator) for top in result.level_numerators]
    return Series(result.errors, np.array(levels), as_scores(result.thresholds).floats()[0])


def _trace(ax: "Axes", rounds: NDArray[Any], values: Reals, label: str) -> None:
    """A line; on a long log, the band between the extremes of each short stretch."""
    if len(rounds) <= 2 * _POINTS:
        ax.plot(rounds, values, color=REQUIRED, linewidth=1, label=label)
        return
    starts = np.linspace(0, len(rounds), _POINTS, endpoint=False).astype(np.intp)
    low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    ax.fill_between(rounds[starts], low, high, color=REQUIRED, linewidth=0.8, label=label)
