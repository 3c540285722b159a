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
    with_precision,
)

READINGS = EXACT, "the floats that held the columns", "each end before its last rounding"


class IntervalEnds(NamedTuple):
    """One end of each row's interval."""

    y: Scores
    end: Scores
    sign: int
    within: Mask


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
    within, never = np.tile(sets.covered[:, None], len(READINGS)), np.zeros(n, bool)
    return Bound(within, sets.covered, never, never, np.zeros(n), sets, np.arange(n))


@np.errstate(all="ignore")
def interval_bounds(
    y: Scores, lower: Scores, upper: Scores, strict: bool, output: int
) -> list[Bound]:
    """An end is rounded as it is worked out, so the row that gave it may lie just outside."""
    columns = list(map(with_precision, (y, lower, upper)))
    floats = [doubles(column.keys) for column in columns]
    size = np.maximum.reduce([np.where(np.isfinite(x), np.abs(x), 0) for x in floats])
    noise, bounds = ULPS / 2 * max(map(_spacing, columns)) * size, []
    for place, sign in ((1, -1), (2, 1)):
        end, distance = columns[place], sign * (floats[0] - floats[place])
        exact, held = reaches(columns[0], end, sign, strict)
        whole = (floats[0] % 1 == 0) & (floats[place] % 1 == 0)  # Integers are exact.
        on_edge = np.abs(distance) <= np.where(whole, 0, noise)
        unrounded = exact | held | (on_edge & ~whole & (not strict))
        nearly = unrounded | ((distance <= noise + coarsest_place(end)) & ~whole)
        within, endless = np.column_stack([exact, held, unrounded]), distance == -np.inf
        source, rows = IntervalEnds(y, end, sign, within), np.arange(len(y))
        bounds.append(Bound(within, nearly, endless, on_edge, distance, source, rows, output))
    return bounds


def reaches(y: Scores, end: Scores, sign: int, strict: bool = False) -> tuple[Mask, Mask]:
    """Which rows have y within this end: exactly, and in the floats that held the two."""
    exact, rows = sign * end.floats()[0] > 0, np.flatnonzero(np.isfinite(end.keys))
    residuals = derive(RESIDUAL, *(y.take(rows), end.take(rows))[::sign])
    exact[rows] = residuals.at_most(0, strict=strict)
    left, right = (as_held(y), as_held(end))[::sign]
    return exact, left < right if strict else left <= right


def _spacing(column: Scores) -> float:
    return float(np.finfo(as_held(column).dtype).eps)
