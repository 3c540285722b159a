"""Pictures of a log. They are drawn in floats, and decide nothing."""

from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from certcp.inputs.columns import Positions
from certcp.monitoring.alarms import period_limit
from certcp.monitoring.watches import Watch
from certcp.reports.plots import (
    INK,
    LARGEST,
    REQUIRED,
    TARGET,
    Axes,
    colour_of,
    in_percent,
    label_groups,
    legend_below,
    new_axes,
)
from certcp.reports.sizes import Sizes
from certcp.reports.words import ROWS_SHOWN, percent, percent_at_least, printable
from certcp.verdicts import INVALID

if TYPE_CHECKING:
    from certcp.monitoring.audit.holdout_report import Holdout
    from certcp.monitoring.audit.monitor_report import Monitor

_LIMITS = 120
"""A long log's alarm limits are drawn at about this many periods."""


def plot_holdout(whole: "Holdout", ax: Axes | None) -> Axes:
    """Each coverage seen, with its interval and its own target."""
    rows = whole.ranked[:ROWS_SHOWN]
    if whole.evidence or whole.alpha:
        rows.insert(0, ("all", whole))
    ax, keys = new_axes(ax, 1.9 + 0.24 * len(rows)), set[str]()

    def once(key: str) -> str | None:
        if key in keys:
            return None
        keys.add(key)
        return key

    targets = [1 - x.alpha if x.alpha else x.law.mean if x.law else 0 for _, x in rows]
    for place, ((_, test), target) in enumerate(zip(rows, targets, strict=True)):
        is_sum = test is whole and bool(whole.groups)  # Its verdict may be a group's.
        colour, key = (INK, "all cases") if is_sum else (colour_of(test.verdict), test.verdict)
        mean = test.evidence.mean if test.evidence else test.covered / test.total
        ax.plot(float(mean), place, "o", color=colour, label=once(str(key)))
        ax.plot(list(map(float, test.interval)), [place, place], color=colour)
        if target and len(set(targets)) > 1:
            ax.plot(float(target), place, "|", color=TARGET, ms=14, label=once("target"))
    if len(set(targets)) == 1 and (target := targets[0]):
        _mark(ax.axvline, "target" if whole.alpha else "expected", Fraction(target))
    in_percent(ax.xaxis)
    names = [f"{name} ({test.total:,})" for name, test in rows]
    title = "Coverage in each group" if whole.groups else "Coverage"
    label_groups(ax, names, len(whole.groups), title, "seen (dot), and its likely range (line)")
    return ax


def plot_watch(monitor: "Monitor", name: Any, watch: Watch) -> Axes:
    """Each period's coverage, against about the most at which it would have alarmed."""
    ax, counts, rule, red = _over_time(monitor), watch.counts, watch.rule, colour_of(INVALID)
    rates = np.diff(counts.covered).astype(float) / np.diff(counts.total)
    ax.plot(counts.places, rates, ".-", color=INK, lw=0.8, ms=_dot(monitor), label="covered")
    last = len(counts) if watch.alarm is None else int(counts.places.searchsorted(watch.alarm)) + 1
    looks = range(last, 0, -(last // _LIMITS + 1))[::-1]
    limits = [_alarm_line(watch, look) for look in looks]
    places = list(map(counts.place, looks))
    ax.plot(places, limits, "_", color=red, ms=2 * _dot(monitor), mew=1.5, label="alarm line")
    _mark(ax.axhline, "target" if monitor.has_target else "expected", rule.target)
    if rule.law is not None:
        label = f"unlucky calibration: {percent_at_least(rule.floor)}"
        ax.axhline(float(rule.floor), color=REQUIRED, linestyle="--", lw=1, label=label)
    if watch.change is not None:
        end = counts.place(last)
        ax.axvspan(watch.change - 0.5, end + 0.5, color=red, alpha=0.1, lw=0, label="the fall")
        colour = colour_of(watch.verdict)
        ax.plot(end, rates[last - 1], "o", color=colour, mfc="none", ms=11, label=watch.verdict)
    where = "each period" if watch is monitor.whole else printable(str(name))[:40]
    ax.set_title(f"Coverage in {where}", parse_math=False)
    in_percent(ax.yaxis)
    legend_below(ax, columns=3)
    return ax


def _mark(line: Callable[..., Any], name: str, level: Fraction) -> None:
    shown = percent(level) if name == "target" else percent_at_least(level)
    line(float(level), color=TARGET, linestyle=":", label=f"{name}: {shown}")


def _alarm_line(watch: Watch, look: int) -> float:
    """As a share, or NaN if that period could not alarm."""
    counts, windows = watch.counts, watch.rule.windows(watch.counts, look)
    limits = [
        watch.rule.rough_limit(x.total, look, counts.before(look, x.periods)) for x in windows
    ]
    most = period_limit(windows, limits)
    return most / windows[0].total if most >= 0 else np.nan


def plot_sizes(monitor: "Monitor", sizes: Sizes, periods: Positions) -> Axes:
    order, counts, kind = np.lexsort((sizes.values, periods)), np.bincount(periods), sizes.kind
    places = np.flatnonzero(counts)
    medians = sizes.values[order[(counts.cumsum() - (counts + 1) // 2)[places]]].clip(0)
    ax, finite = _over_time(monitor), medians < LARGEST
    ax.plot(places, np.where(finite, medians, np.nan), ".-", color=INK, lw=0.8, ms=_dot(monitor))
    infinite = "" if finite.all() else f" ({np.count_nonzero(~finite)} are infinite)"
    top = 1.1 * medians[finite].max(initial=0) or 1
    ax.set(title=f"Median {kind} in each period{infinite}", ylabel=kind, ylim=(0, top))
    return ax


def _dot(monitor: "Monitor") -> float:
    return 5 if len(monitor.labels) < 100 else 1.5


def _over_time(monitor: "Monitor") -> Axes:
    ax, labels = new_axes(height=3.6), monitor.labels
    across = 6 if max(map(len, labels)) < 9 else 4
    ticks = range(0, len(labels), -(-len(labels) // across))
    names = [printable(labels[place])[:20] for place in ticks]
    ax.set_xticks(ticks, names, parse_math=False, fontsize="small")
    ax.set_xlim(-0.7, len(labels) - 0.3)
    return ax
