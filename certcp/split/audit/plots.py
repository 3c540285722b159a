"""Pictures of audits. They are drawn in floats, and decide nothing."""

import math
from fractions import Fraction
from typing import Protocol, runtime_checkable

import numpy as np

from certcp.errors import InputError
from certcp.inputs.columns import Reals
from certcp.inputs.numbers import extended, nearest_float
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
from certcp.reports.words import ROWS_SHOWN, how_sure, percent, percent_at_most
from certcp.split.audit.findings import (
    AuditFindings,
    GroupFindings,
    RankFindings,
    failure_bound,
    ranked,
)

_POINTS = 1500


@runtime_checkable
class _DrawsGroups(Protocol):
    def plot_groups(self, ax: Axes | None = None) -> Axes: ...


def plot_scores(audit: AuditFindings, ax: Axes | None = None) -> Axes:
    """The sorted scores, with the deployed and the required threshold.

    Parameters
    ----------
    audit
        What an audit returned.
    ax
        Matplotlib axes to draw on, in place of new ones.

    Returns
    -------
    Axes

    Examples
    --------
    >>> certcp.plot_scores(certcp.audit_threshold(range(1, 100), 90, 0.1)).get_title()
    'Calibration scores'
    """
    _expect(audit, "an Audit", AuditFindings)
    ax = new_axes(ax)
    columns = list({id(end.scores): end.scores for end in audit.ends}.values())
    for column, shade, side in zip(columns, (INK, "#9aa1ab"), ("lower", "upper"), strict=False):
        ordered = np.sort(column.floats()[0])
        ordered[np.abs(ordered) > LARGEST] = np.nan
        ranks = np.unique(np.linspace(1, len(ordered), min(len(ordered), _POINTS)).astype(int))
        ordered = ordered[:: audit.ends[-1].sign]
        name = f"score of the {side} end" if len(columns) > 1 else ""
        size = 4 if audit.n < 400 else 1.5
        ax.plot(ranks, ordered[ranks - 1], ".", color=shade, markersize=size, label=name)
    lines = [("required", audit.required_threshold, REQUIRED, "-")]
    if audit.verdict:
        lines.append(("deployed", audit.threshold, colour_of(audit.verdict), "--"))
    for name, threshold, colour, style in lines:
        values = [nearest_float(extended(x, name)) for x in audit.per_end(threshold)]
        label = f"{name}: {' to '.join(f'{value:.6g}' for value in values)}"
        ax.plot([], [], style, color=colour, label=label)
        for value in (x for x in values if abs(x) <= LARGEST):
            ax.axhline(value, color=colour, linestyle=style, linewidth=1.3)
    ax.set(
        title="Calibration scores", xlabel="cases, from the best score to the worst", ylabel="score"
    )
    ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    legend_below(ax)
    return ax


def plot_coverage(audit: RankFindings, ax: Axes | None = None) -> Axes:
    """The law of the coverage over i.i.d. calibration sets, with the part under target shaded.

    Parameters
    ----------
    audit
        What an audit returned.
    ax
        Matplotlib axes to draw on, in place of new ones.

    Returns
    -------
    Axes

    Examples
    --------
    >>> certcp.plot_coverage(certcp.audit_threshold(range(1, 100), 90, 0.1)).get_title()
    'The coverage that such a calibration may give'
    """
    _expect(audit, "an Audit", RankFindings)
    ax = new_axes(ax)
    target, n, goal = float(1 - audit.alpha), audit.n, percent(1 - audit.alpha)
    laws = [("required", audit.required_rank, REQUIRED, "-")]
    if audit.verdict:
        laws.append(("deployed", audit.rank, colour_of(audit.verdict), "--"))
    for name, rank, colour, style in laws:
        if not 1 <= rank <= n:
            label = f"{name}: {'covers everything' if rank else 'promises nothing'}"
            ax.axvline(bool(rank), color=colour, linestyle=style, label=label)
            continue
        grid, density = _beta_density(n, rank, target)
        chance = percent_at_most(failure_bound(n, rank, audit.alpha), audit.delta)
        ax.plot(
            grid, density, style, color=colour, label=f"{name}: {chance} chance of under {goal}"
        )
        ax.fill_between(grid, density, where=list(grid <= target), color=colour, alpha=0.15, lw=0)
    ax.axvline(target, color=TARGET, linestyle=":", label=f"target: {goal}")
    title = "The coverage that such a calibration may give"
    ax.set(
        title=title,
        xlabel="share of new cases covered",
        ylabel="how likely",
        ylim=(0, None),
        yticks=[],
    )
    in_percent(ax.xaxis)
    legend_below(ax)
    return ax


def _beta_density(n: int, rank: int, target: float) -> tuple[Reals, Reals]:
    """Where most of the law of this rank's coverage lies, with a point at the target."""
    mean = rank / (n + 1)
    spread = math.sqrt(mean * (1 - mean) / (n + 2))
    grid = np.linspace(max(mean - 5 * spread, 1e-12), min(mean + 4 * spread, 1 - 1e-12), 161)
    grid = np.sort(np.append(grid, np.clip(target, grid[0], grid[-1])))
    logs = (rank - 1) * np.log(grid) + (n - rank) * np.log1p(-grid)
    scale = math.lgamma(n + 1) - math.lgamma(rank) - math.lgamma(n + 1 - rank)
    return grid, np.exp(logs + scale)


def plot_groups(result: GroupFindings | _DrawsGroups, ax: Axes | None = None) -> Axes:
    """Each group's guaranteed coverage, or its interval in a holdout; the worst groups first.

    Parameters
    ----------
    result
        An audit of groups, or a holdout test.
    ax
        Matplotlib axes to draw on, in place of new ones.

    Returns
    -------
    Axes

    Examples
    --------
    >>> certcp.plot_groups(certcp.audit_groups(range(40), [*"ab"] * 20, 39, 0.1)).get_title()
    'What each group is promised'
    """
    if not isinstance(result, GroupFindings):
        _expect(result, "a GroupAudit or Holdout", _DrawsGroups)
        return result.plot_groups(ax)
    rows = ranked(result)[:ROWS_SHOWN]
    levels = {group.alpha for group in result.groups.values()}
    target = 1 - levels.pop() if len(levels) == 1 else Fraction(0)
    axis = f"least coverage, {how_sure(result.delta)}"
    ax = new_axes(ax, 1.9 + 0.24 * len(rows))
    for place, (_, audit) in enumerate(rows):
        verdict, at_delta = audit.verdict, audit.coverage_at_delta_lower
        first = verdict not in [earlier.verdict for _, earlier in rows[:place]]
        value = float(audit.coverage_lower if at_delta is None else at_delta)
        ax.plot(value, place, "o", color=colour_of(verdict), label=verdict if first else None)
        if not target:  # Each part has its own.
            own = float(1 - audit.alpha)
            ax.plot(own, place, "|", color=TARGET, markersize=14, label=None if place else "target")
    if target:
        ax.axvline(float(target), color=TARGET, linestyle=":", label=f"target: {percent(target)}")
    ax.update_datalim([(float(1 - result.alpha * x), 0) for x in (0.8, 1.2)])  # Or noise fills it.
    ax.autoscale(axis="x")
    title = f"What each {'part' if result.families else 'group'} is promised"
    label_groups(ax, [str(name) for name, _ in rows], len(result.groups), title, axis)
    in_percent(ax.xaxis)
    return ax


def _expect(result: object, wanted: str, *kinds: type) -> None:
    if not isinstance(result, kinds):
        raise InputError(f"this plot does not draw a {type(result).__name__}; pass {wanted}")
