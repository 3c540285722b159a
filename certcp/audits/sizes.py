"""The widths or set sizes that audited thresholds give on the calibration rows, in floats."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from certcp.errors import InputError
from certcp.files.score_columns import Scored
from certcp.inputs.columns import Positions, Reals
from certcp.inputs.numbers import extended, nearest_float
from certcp.reports.sizes import Sizes
from certcp.scores.columns import Scores, doubles
from certcp.scores.derived import Derived

_MOST_CELLS = 10**6
"""Set sizes are counted on evenly spaced rows that hold about so many probabilities."""
_NOISE = 1e-9


def with_widths(audit: Any, scores: Scores, members: Mapping[Any, Positions] | None) -> Any:
    """The audit with its widths, and its groups with theirs, if the scores show any."""
    if not isinstance(scores, Derived):
        return audit
    if "pred" not in scores.formula.roles and not scores.formula.ends:
        return audit
    limits = _limits(audit, members)
    if scores.formula.signed and any(len(ends) < 2 for ends in limits.values()):
        return audit
    columns = {
        role: doubles(x.keys) for role, x in zip(scores.formula.roles, scores.inputs, strict=True)
    }
    widths = np.empty(len(scores))
    for name, rows in (members or {None: np.arange(len(scores))}).items():
        ends = limits[name]
        widths[rows] = 2 * ends[0] if len(ends) == 1 else ends[1] - ends[0]
    with np.errstate(all="ignore"):
        widths = (
            widths * columns.get("scale", 1) + columns.get("upper", 0) - columns.get("lower", 0)
        )
    sizes = Sizes("width", np.where(np.isnan(widths), -1, widths))
    if members and all(name in audit.groups for name in members):
        own = {x: replace(audit.groups[x], sizes=sizes.take(rows)) for x, rows in members.items()}
        audit = replace(audit, groups={**audit.groups, **own})
    return replace(audit, sizes=sizes)


def with_set_sizes(
    audit: Any, scored: Scored, members: Mapping[Any, Positions] | None, by_class: bool, rule: Any
) -> Any:
    """`by_class` if each class has its own threshold, and `members` are the classes' rows."""
    n, limits = len(scored.scores), _limits(audit, members)
    if scored.every_class is None or not (classes := scored.classes):
        return audit
    rows = np.arange(0, n, n * len(classes) // _MOST_CELLS + 1)
    try:
        cells = scored.every_class(rows)
    except InputError:  # The verdict did not need the other classes' cells.
        return audit
    if by_class:
        bounds: Reals = np.array([[limits.get(name, [np.inf])[0] for name in classes]])
    else:
        bounds = np.empty((n, 1))
        for name, own in (members or {None: np.arange(n)}).items():
            bounds[own] = limits[name][0]
        bounds = bounds[rows]
    excess = (bounds - cells) if rule.higher_is_better else (cells - bounds)
    counts = np.count_nonzero(excess < (-_NOISE if rule.strict else _NOISE), axis=1)
    remark = f", on {len(rows):,} evenly spaced rows" if len(rows) < n else ""
    return replace(audit, sizes=Sizes("set size", counts, remark))


def _limits(audit: Any, members: Mapping[Any, Any] | None) -> dict[Any, list[float]]:
    """The thresholds of each group, or under None those of all the rows."""
    parts = getattr(audit, "groups", {None: audit})
    found: dict[Any, list[float]] = {}
    for name, part in parts.items():
        whole = name if members and name in members else str(name).rpartition(", ")[0]
        ends = part.threshold if isinstance(part.threshold, tuple) else [part.threshold]
        values = [nearest_float(extended(end, "threshold")) for end in ends]
        found.setdefault((whole or name) if members else None, []).extend(values)
    return found
