"""The intervals that a rule gives for a log's rows, beside those that were issued."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from certcp.cases.rules import AcceptRule
from certcp.cases.selection import Cases
from certcp.deployments.issued import Comparison, last_unit, threshold_of
from certcp.files.score_columns import Columns
from certcp.inputs.columns import Mask, Reals
from certcp.scores.columns import Scores, doubles
from certcp.scores.precision import SINGLE, ULPS, spacing

_SIGNS = -1, 1
"""Of the lower and the upper end. Times its sign, an end is larger the further out it lies."""


class _End(NamedTuple):
    """One end of the issued intervals, against the rule's."""

    lost: Reals
    """How far inside the rule's it lies, less what its own rounding and the scale's explain."""
    base_rounding: float
    """How much further the rounding of the prediction may have moved it."""
    beyond: Mask
    clipped_at: float | None


@dataclass(frozen=True)
class Intervals:
    """Each end is a base, such as the prediction, plus an offset times a scale."""

    cases: Cases
    columns: Columns
    rule: AcceptRule

    @cached_property
    def bases(self) -> list[Scores]:
        if self.columns.pred is not None:
            return [self.cases.sheet.numbers(self.columns.pred)] * 2
        return self._ends(self.columns.lower, self.columns.upper)

    @cached_property
    def scale(self) -> Scores | None:
        return None if self.columns.scale is None else self.cases.sheet.numbers(self.columns.scale)

    @cached_property
    def offsets(self) -> Reals:
        """A row for each end."""
        found, cases = np.empty((2, len(self.cases.sheet))), self.cases
        for group, rows in cases.members().items() if cases.groups else [(None, slice(None))]:
            found[0, rows], found[1, rows] = self._offsets(threshold_of(self.rule, group))
        return found

    @cached_property
    def ends(self) -> list[Reals]:
        pairs = zip(self.bases, self.offsets, strict=True)
        return [doubles(base.keys) + offset * self._scales for base, offset in pairs]

    @property
    @np.errstate(all="ignore")
    def sizes(self) -> Reals:
        lower, upper = (doubles(x.keys) for x in self.bases)
        widths: Reals = upper - lower + (self.offsets[1] - self.offsets[0]) * self._scales
        return widths

    @np.errstate(all="ignore")
    def compared(self, issued: Columns, outcomes: Sequence[Scores]) -> Comparison:
        """`outcomes` are those of the calibration and of the log."""
        columns = self._ends(issued.lower, issued.upper)
        unit = min((last_unit(x) for x in columns if np.isfinite(x.keys).any()), default=0)
        low, high = (doubles(x.keys) for x in columns)
        of_scale = self._scale_rounding(low, high, unit)
        lower, upper = (
            self._end(side, x, unit, of_scale, outcomes) for side, x in enumerate(columns)
        )
        # One prediction's rounding moves both ends alike, and so leaves the width as it was.
        apart = 0 if self.columns.pred else lower.base_rounding + upper.base_rounding
        smaller = (lower.lost > lower.base_rounding) | (upper.lost > upper.base_rounding)
        smaller |= lower.lost + upper.lost > apart
        larger = lower.beyond | upper.beyond
        clips = [f"{x.clipped_at:g}" for x in (lower, upper) if x.clipped_at is not None]
        remark = (
            f", but for a clip at {' and '.join(clips)} that no outcome passes" if clips else ""
        )

        def example(row: int) -> str:
            rule = " to ".join(f"{end[row]:.9g}" for end in self.ends)
            words = f"it issued {low[row]:.9g} to {high[row]:.9g}, where the rule gives {rule}"
            return words + self._fitting([low, high], smaller | larger)

        sizes = np.where(smaller | larger | bool(clips), high - low, self.sizes)
        return Comparison(smaller, larger, sizes, example, remark)

    def _end(
        self, side: int, column: Scores, unit: float, of_scale: float, outcomes: Sequence[Scores]
    ) -> _End:
        """An end may be rounded to nearest or outward, or inward if that loses no outcome."""
        sign, base = _SIGNS[side], self.bases[side]
        issued, ruled = sign * doubles(column.keys), sign * self.ends[side]
        unit = unit and min(last_unit(column), 10 * unit)  # %g prints larger ends more coarsely.
        clip = issued.max()
        passed = any((sign * doubles(y.keys) > clip).any() for y in outcomes)
        is_clipped = not passed and (ruled > clip + 2 * unit + self._noise(side, column)).any()
        if not passed:
            ruled = np.minimum(ruled, np.where(issued == clip, clip, np.inf))
        room = self._noise(side, column) + _size(self.offsets[side]) * of_scale
        lost = np.where(issued == ruled, 0, ruled - issued)
        own = _rounding(base, unit)
        beyond = -lost > unit + own + room
        if unit and all(last_unit(y) >= unit for y in outcomes):
            lost = np.where(issued + room >= unit * np.floor((ruled + room) / unit), -own, lost)
        if not passed:
            lost = np.where(issued == clip, -own, lost)
        return _End(lost - unit / 2 - room, own, beyond, sign * clip + 0 if is_clipped else None)

    def _scale_rounding(self, low: Reals, high: Reals, unit: float) -> float:
        """A rounded scale errs both ways. If intervals are only ever too narrow, it is not that."""
        if self.scale is None:
            return 0
        lost = _finite_or_0(self.ends[1] - high) + _finite_or_0(low - self.ends[0])
        reach = max(unit, ULPS * SINGLE * _size(self.sizes).max())
        narrower, wider = np.count_nonzero(lost > reach), np.count_nonzero(-lost > reach)
        return 0 if narrower > 20 + 4 * wider else _rounding(self.scale, unit)

    def _noise(self, side: int, issued: Scores) -> Reals:
        """Of production's floats. Printing can hide a float32, so some of its is always allowed."""
        step = _size(self.offsets[side] * self._scales)
        size = _size(doubles(self.bases[side].keys)) + step
        seen = ULPS * max(spacing(issued), spacing(self.bases[side])) * size
        return np.maximum(seen, np.minimum(2 * SINGLE * size, step / 1000))

    @np.errstate(all="ignore")
    def _fitting(self, issued: list[Reals], wrong: Mask) -> str:
        """The one threshold that the wrong intervals have, if they have one."""
        if not self.columns.is_size and (self.rule.has_two_ends or self.columns.signed):
            return ""
        lower, upper = (doubles(x.keys) for x in self.bases)
        implied = ((issued[1] - issued[0] - (upper - lower)) / (2 * self._scales))[wrong]
        least, middle, most = np.quantile(implied, [0.05, 0.5, 0.95], method="nearest")
        audited = self.offsets[1, wrong]
        if abs(middle - audited).min() > 2 * (most - least):
            return f". Their widths fit a threshold of about {middle:.4g}"
        return ""

    @cached_property
    def _scales(self) -> Reals | float:
        return 1.0 if self.scale is None else doubles(self.scale.keys)

    def _offsets(self, threshold: list[float]) -> list[float]:
        if len(threshold) == 2:
            return threshold
        (q,) = threshold
        if not self.columns.signed:
            return [-q, q]
        return [q, np.inf] if self.rule.higher_is_better else [-np.inf, q]

    def _ends(self, *names: str | None) -> list[Scores]:
        sheet = self.cases.sheet
        return [
            Scores(np.full(len(sheet), sign * np.inf)) if name is None else sheet.numbers(name)
            for sign, name in zip(_SIGNS, names, strict=True)
        ]


def _rounding(column: Scores, issued_unit: float) -> float:
    """How far a column may be from what production had. Among whole numbers, it is exact."""
    unit = last_unit(column)
    return 0 if unit == issued_unit == 1 else unit / 2


def _finite_or_0(values: Reals) -> Reals:
    return np.where(np.isfinite(values), values, 0)


def _size(values: Reals) -> Reals:
    return np.abs(_finite_or_0(values))
