"""The risk and its bound against the threshold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.exact.search import least_true
from certcp.inputs.columns import Reals
from certcp.inputs.numbers import nearest_float, rational
from certcp.reports.plots import INK, REQUIRED, TARGET, Axes, colour_of, legend_below, new_axes
from certcp.reports.words import printable
from certcp.risk.betting import betting_order, stakes
from certcp.risk.corrections import Counts, Evidence
from certcp.risk.losses import Losses
from certcp.risk.metrics import LOSS, Metric
from certcp.risk.promises import BETTING, Promise
from certcp.risk.ratios import Ratios
from certcp.verdicts import Verdict

_PLOTTED = 51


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
    rough = _rough(evidence)
    seen = [float(rough.rate(j)) for j in places]
    ax.plot(x, shown(seen), color=INK, marker=dots, label="seen on these rows")
    if not isinstance(evidence, Ratios):  # Its losses hold for the one alpha.
        if isinstance(evidence, Losses) and each.test == BETTING:
            bounds = [_betting_bound(evidence.rough(j), each) for j in places]
        else:
            bounds = [_bound(rough, j, each) for j in places]
        ax.plot(x, shown(bounds), color=REQUIRED, marker=dots, label="allowing for luck")
    ax.axhline(shown(float(each.alpha)), color=TARGET, linestyle="--", label="target")
    for (label, (j, verdict)), style in zip(marks.items(), (":", "-"), strict=True):
        if j is not None:
            ax.axvline(across(j), color=colour_of(verdict), linestyle=style, label=label)
    if named:
        ticks = places[:: len(places) // 6 + 1]
        ax.set_xticks(ticks, [printable(candidates[j])[:16] for j in ticks], parse_math=False)
    if metric is not LOSS:
        ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    title = f"The {metric.words}, by {metric.candidate}"
    ax.set(xlabel=metric.candidate, ylabel=metric.words, title=title)
    legend_below(ax, 2)
    return ax


def _rough(evidence: Evidence) -> Evidence:
    """Losses by their totals, as floats add them."""
    if not isinstance(evidence, Losses):
        return evidence
    places = range(len(evidence))
    return Counts(
        [Fraction(evidence.rough_total(j)) for j in places], list(map(evidence.count, places))
    )


def _betting_bound(losses: Reals, each: Promise) -> float:
    """About the least alpha at which the bets win."""
    assert each.delta is not None
    shares = losses[betting_order(len(losses))] / float(each.bound)
    bets, goal = (
        stakes(shares, each.staked_for or each.delta),
        -math.log(max(float(each.delta), 1e-300)),
    )
    low, high = 0.0, 1.0
    for _ in range(10):
        middle = (low + high) / 2
        wins = np.log1p(bets * (middle - shares)).cumsum().max() >= goal
        low, high = (low, middle) if wins else (middle, high)
    return high * float(each.bound)


def _bound(evidence: Evidence, j: int, each: Promise) -> float:
    """The least alpha at which a candidate would pass its test, to a 200th of the one asked."""
    step = each.alpha / 200

    def passes(k: int) -> bool:
        return evidence.meets(j, replace(each, alpha=k * step))

    guess = evidence.rate(j) // step
    return float(min(least_true(passes, 1, -(-each.bound // step) - 1, guess) * step, each.bound))
