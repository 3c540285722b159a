"""What a predictor's outputs show about each of its calibration rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from certcp.inputs.columns import Mask, Positions, Reals
from certcp.inputs.label_sets import LabelSets
from certcp.inputs.units import Units
from certcp.scores.arithmetic import EXACT
from certcp.scores.columns import Scores, doubles
from certcp.scores.derived import derive
from certcp.scores.formulas import RESIDUAL
from certcp.scores.precision import (
    ULPS,
    as_held,
    coarsest_place,
    is_narrow,
    with_precision,
)

READINGS = EXACT, "the floats that held the columns", "each end before its last rounding"
_CANCELLATION = 2.0**20
"""An end may be a difference of numbers this much larger than y. A far end excuses no more."""


class IntervalEnds(NamedTuple):
    """One end of each row's interval."""

    y: Scores
    end: Scores
    sign: int
    within: Mask
    printing: float
    """How far printing the end may have moved it."""


@dataclass(frozen=True)
class Bound:
    """One end of one output's intervals, or the edge of the sets. Each array has a case a row."""

    within: Mask
    """A column for each of `READINGS`."""
    nearly: Mask
    """Within it, or outside by no more than printing it could explain."""
    endless: Mask
    on_edge: Mask
    distance: Reals
    """How far outside it y lies, in floats."""
    source: Any
    """`LabelSets` or `IntervalEnds`."""
    rows: Positions
    """Of the source."""
    output: int = 0
    units: Units | None = None

    def cases(self, rows: Positions, units: Units | None) -> "Bound":
        """Only these rows, and as one case where they share a unit."""
        if units is None and len(rows) == len(self.rows):
            return self
        within, nearly, endless = self.within[rows], self.nearly[rows], self.endless[rows]
        on_edge, distance = self.on_edge[rows], self.distance[rows]
        if units is not None:
            within = np.column_stack(list(map(units.every, within.T)))
            nearly, endless = units.every(nearly), units.every(endless)
            on_edge, distance = units.largest(on_edge) & nearly, units.largest(distance)
        return Bound(
            within, nearly, endless, on_edge, distance, self.source, rows, self.output, units
        )

    @cached_property
    def is_endless(self) -> bool:
        return bool(len(self.endless) and self.endless.all())


def set_bound(sets: LabelSets) -> Bound:
    n = len(sets.covered)
    within, never = np.tile(sets.covered, (len(READINGS), 1)).T, np.zeros(n, bool)
    return Bound(within, sets.covered, never, never, np.zeros(n), sets, np.arange(n))


@np.errstate(all="ignore")
def interval_bounds(
    y: Scores, lower: Scores, upper: Scores, strict: bool, output: int
) -> list[Bound]:
    """An end is rounded as it is worked out, so the row that gave it may lie just outside."""
    columns = list(map(with_precision, (y, lower, upper)))
    floats, rows = [doubles(column.keys) for column in columns], np.arange(len(y))
    noise = np.abs(floats[0])
    for end in floats[1:]:
        np.maximum(noise, np.abs(end), out=noise, where=np.isfinite(end))
    size = np.abs(floats[0])
    size[size == 0] = size.mean() if len(size) else 0
    np.minimum(noise, _CANCELLATION * size, out=noise)
    noise *= ULPS / 2 * max(float(np.finfo(as_held(x).dtype).eps) for x in columns)
    bounds = []
    for place, sign in ((1, -1), (2, 1)):
        distance = (floats[0] - floats[place]) * sign
        exact, held = reaches(columns[0], columns[place], sign, strict)
        held &= (
            exact | (distance != 0) | (not strict)
        )  # A guess at precision splits no equal cells.
        printing = coarsest_place(columns[place])
        close = np.flatnonzero(np.abs(distance) - printing <= noise)
        close = close[(floats[0][close] % 1 != 0) | (floats[place][close] % 1 != 0)]
        on_edge, unrounded = distance == 0, exact | held  # Between integers, nothing is rounded.
        on_edge[close] = np.abs(distance[close]) <= noise[close]
        unrounded[close] |= on_edge[close] & (not strict)
        nearly = unrounded.copy()
        nearly[close] = True
        within, endless = np.stack([exact, held, unrounded]).T, distance == -np.inf
        source = IntervalEnds(y, columns[place], sign, within, printing)
        bounds.append(Bound(within, nearly, endless, on_edge, distance, source, rows, output))
    return bounds


def reaches(y: Scores, end: Scores, sign: int, strict: bool = False) -> tuple[Mask, Mask]:
    """Which rows have y within this end: exactly, and in the floats that held the two.

    Proof: float-keys.
    """
    left, right = (doubles(y.keys), doubles(end.keys))[::sign]
    exact, alike = left < right, not (is_narrow(y.keys) or is_narrow(end.keys))
    rows = np.flatnonzero(left == right if alike else np.isfinite(end.keys))
    residuals = derive(RESIDUAL, *(y.take(rows), end.take(rows))[::sign])
    exact[rows] = residuals.at_most(0, strict=strict)
    left, right = (as_held(y), as_held(end))[::sign]
    return exact, left < right if strict else left <= right


def inside(y: Scores, lower: Scores, upper: Scores, strict: bool = False) -> tuple[Mask, Mask]:
    """As `reaches`, for both ends of columns that have their precision."""
    ends = reaches(y, lower, -1, strict), reaches(y, upper, 1, strict)
    exact, held = map(np.logical_and, *ends)
    return exact, held
