"""A picture of full-conformal p-values. It is drawn in floats, and decides nothing."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.full import PFunction
from certcp.inputs.levels import optional_level, with_complements
from certcp.inputs.numbers import Number, nearest_float
from certcp.reports.plots import INK, LARGEST, REQUIRED, TARGET, Axes, legend_below, new_axes
from certcp.reports.words import ROWS_SHOWN, percent, printable

_DOTS, _SAMPLED = 60, 300
_STEPS = 2000
"""With more rows the steps are too fine to see, and a sample of values is drawn."""


@with_complements
def plot_p_function(
    function: PFunction | Mapping[Any, Fraction],
    alpha: Number | None = None,
    ax: Axes | None = None,
) -> Axes:
    """p_y against y, or the p-value of each label.

    Parameters
    ----------
    function
        What a model's `p_function` returned.
    alpha
        If given, or `coverage` is, the prediction set is marked.
    ax
        The axes to draw on.

    Returns
    -------
    Axes
        Of Matplotlib.

    Examples
    --------
    >>> certcp.plot_p_function(certcp.full.mean_p_function([0, 1, 2]), 0.25).get_title()
    'How plausible each value is'
    """
    share, ax = optional_level(alpha, "alpha"), new_axes(ax)
    if isinstance(function, PFunction):
        _draw_steps(ax, function, share)
    else:
        _draw_labels(ax, function, share)
    if share is not None:
        ax.axhline(
            float(share),
            color=TARGET,
            linestyle=":",
            label=f"limit for {percent(1 - share)} coverage",
        )
    ax.set(title="How plausible each value is", ylabel="rows that fit no better", ylim=(0, 1.05))
    ax.yaxis.set_major_formatter(lambda p, _: f"{100 * p:g}%")
    legend_below(ax, columns=2)
    return ax


def _draw_steps(ax: Axes, function: PFunction, alpha: Fraction | None) -> None:
    pieces = [] if alpha is None else function.above(alpha).floats()
    # The last breakpoints can be very far out, so the set's own ends frame the picture if they can.
    marks = [end for piece in pieces for end in piece if math.isfinite(end)] or _outer(function)
    marks = [x for x in (*marks, nearest_float(function.prediction)) if abs(x) < LARGEST] or [0.0]
    margin = (max(marks) - min(marks)) / 3 or abs(marks[0]) / 10 or 1
    left, right = min(marks) - margin, max(marks) + margin

    def clipped(x: float) -> float:
        return min(max(x, left - margin), right + margin)

    if function.n > _STEPS:
        values = sorted([*np.linspace(left, right, _SAMPLED).tolist(), *marks])
        ax.plot(values, [float(function(y)) for y in values], color=INK, linewidth=1.2)
    else:
        points, at, between = (list(map(nearest_float, values)) for values in function.steps)
        edges = list(map(clipped, [-math.inf, *points, math.inf]))
        ax.step(edges, [*between, between[-1]], where="post", color=INK, linewidth=1.2)
        dots = [j for j, p in enumerate(at) if len(at) <= _DOTS or p > max(between[j : j + 2])]
        ax.plot([edges[j + 1] for j in dots], [at[j] for j in dots], "o", color=INK, markersize=3)
    for place, piece in enumerate(pieces):
        label = None if place else "prediction set"
        ax.axvspan(*map(clipped, piece), color=REQUIRED, alpha=0.15, linewidth=1.5, label=label)
    ax.set(xlabel="value", xlim=(left, right))


def _outer(function: PFunction) -> list[float]:
    """Values that frame nearly all the steps."""
    if function.n <= _STEPS:
        return list(map(nearest_float, function.steps.breakpoints))
    return [end for piece in function.above("1%").floats() for end in piece]


def _draw_labels(ax: Axes, p_values: Mapping[Any, Fraction], alpha: Fraction | None) -> None:
    best = sorted(p_values.items(), key=lambda item: -item[1])[:ROWS_SHOWN]
    colours = [INK if alpha is None or p <= alpha else REQUIRED for _, p in best]
    ax.bar(range(len(best)), [float(p) for _, p in best], color=colours)
    names = [printable(str(label))[:20] for label, _ in best]
    ax.set_xticks(range(len(best)), names, parse_math=False, rotation=90 * (len(best) > 10))
    ax.set(xlabel="label" if len(best) == len(p_values) else f"the {len(best)} likeliest labels")
