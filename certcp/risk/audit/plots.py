"""The risk and its bound against the threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.exact.search import least_true
from certcp.inputs.numbers import nearest_float, rational
from certcp.reports.plots import INK, REQUIRED, TARGET, Axes, colour_of, legend_below, new_axes
from certcp.reports.words import printable
from certcp.risk.corrections import Evidence
from certcp.risk.metrics import Metric
from certcp.risk.promises import Promise
from certcp.verdicts import Verdict

_PLOTTED = 101


def plot_risk(
    evidence: Evidence,
    each: Promise,
    metric: Metric,
    candidates: Sequence[Any],
    marks: Mapping[str, tuple[int | None, Verdict]],
) -> Axes:
    """Candidates are numbers, or else all text."""
    ax, named = new_axes(height=3.6), isinstance(candidates[0], str)

    def across(j: int) -> float:
        return j if named else nearest_float(rational(candidates[j], "threshold"))

    def shown(risks: Any) -> Any:
        return 1 - np.asarray(risks) if metric.is_gain else risks

    spread = np.linspace(0, len(candidates) - 1, _PLOTTED).astype(int).tolist()
    chosen = {*spread, *(j for j, _ in marks.values())}
    places = sorted((j for j in chosen if j is not None and evidence.count(j)), key=across)
    x, dots = list(map(across, places)), "o" if len(places) < 20 else None
    seen = [evidence.rough_total(j) / evidence.count(j) for j in places]
    bounds = [_bound(evidence, j, each) for j in places]
    ax.plot(x, shown(seen), color=INK, marker=dots, label="on these rows")
    ax.plot(x, shown(bounds), color=REQUIRED, marker=dots, label="bound, at each test's level")
    ax.axhline(shown(float(each.alpha)), color=TARGET, linestyle="--", label="target")
    for (label, (j, verdict)), style in zip(marks.items(), (":", "-"), strict=True):
        if j is not None:
            ax.axvline(across(j), color=colour_of(verdict), linestyle=style, label=label)
    if named:
        ticks = places[:: len(places) // 6 + 1]
        ax.set_xticks(ticks, [printable(candidates[j])[:16] for j in ticks], parse_math=False)
    title = f"The {metric.words} and its bound"
    ax.set(xlabel=metric.candidate, ylabel=metric.words, title=title)
    legend_below(ax, 2)
    return ax


def _bound(evidence: Evidence, j: int, each: Promise) -> float:
    """The least alpha at which a candidate would pass its test, to a 200th of the one asked."""
    step = each.alpha / 200

    def passes(k: int) -> bool:
        return evidence.meets(j, replace(each, alpha=k * step))

    guess = int(Fraction(evidence.rough_total(j)) / (evidence.count(j) * step))
    return float(min(least_true(passes, 1, -(-each.bound // step) - 1, guess) * step, each.bound))
