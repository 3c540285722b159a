"""The p-value of every candidate at once, as an exact step function."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from certcp.exact.ratios import ABOVE_ALL, BELOW_ALL, Ratio
from certcp.exact.sets import Interval, RealSet, closed_set
from certcp.full.residuals import Absolute, OneSided, Residuals, both_sides, lone_interval
from certcp.inputs.levels import level, with_complements
from certcp.inputs.numbers import Extended, Number, rational
from certcp.split.ranks import marginal_rank


class Steps(NamedTuple):
    """A step function: `at[j]` at `breakpoints[j]`, and `between[j]` just left of it.

    `between` has one more value, for the right of the last breakpoint.
    """

    breakpoints: tuple[Extended, ...]
    at: tuple[Fraction, ...]
    between: tuple[Fraction, ...]


class PFunction:
    """y -> p_y for one test point. Call it for a p-value; `above(alpha)` is the prediction set.

    p_y is the share of all n + 1 scores that are >= the candidate's. With signed residuals it is
    twice the smaller of the two one-sided p-values, and at most 1.

    Assumes exchangeable data. Proofs: full-coverage, full-quantile-form.
    """

    def __init__(self, residuals: Residuals, signed: bool) -> None:
        self.n = len(residuals.offsets)
        self._residuals, self.signed = residuals, signed

    @property
    def prediction(self) -> Fraction:
        """The prediction of the model fitted without the test point."""
        return Fraction(self._residuals.centre, self._residuals.scale)

    def __call__(self, y: Number) -> Fraction:
        top, bottom = rational(y, "y").as_integer_ratio()
        centre, stretch, scale = self._residuals[:3]
        t = Ratio(top * scale - centre * bottom, stretch * bottom)
        return self._p_value(max(side.at(t) for side in self._sides))

    @with_complements
    def above(self, alpha: Number) -> RealSet:
        """{y: p_y > alpha}, which holds the true y with probability at least 1 - alpha."""
        residuals = self._residuals
        k = marginal_rank(self.n, level(alpha, "alpha") / (1 + self.signed))
        if k > self.n:
            return RealSet([(-math.inf, math.inf)])
        if residuals.gentle:
            (low, high), line = lone_interval(residuals, self.signed, k), residuals[:3]
            return closed_set(low.fraction(*line), high.fraction(*line))
        rejected = sorted(span for side in self._sides for span in side.at_least(k))
        pieces, reached = [], BELOW_ALL
        for low, high in [*rejected, (ABOVE_ALL, ABOVE_ALL)]:
            if not low < reached:
                pieces.append(Interval(self._candidate(reached), self._candidate(low)))
            reached = max(reached, high)
        return RealSet(pieces)

    @cached_property
    def steps(self) -> Steps:
        """Every point where p_y changes, with its values. This computes all of up to 2n points."""
        counts, events = [0] * len(self._sides), []
        for which, side in enumerate(self._sides):
            for low, high in side.spans():
                counts[which] += not low.bottom
                events += [(end, which, change) for end, change in ((low, 1), (high, -1))]
        events = sorted((x for x in events if x[0].bottom), key=lambda x: x[0].key())
        points, at, between = [], [], [self._p_value(max(counts))]
        for point, tied in groupby(events, lambda x: self._candidate(x[0])):
            on_point = counts.copy()
            for _, which, change in tied:
                counts[which] += change
                on_point[which] += min(change, 0)  # An open interval holds neither of its ends.
            here, after = self._p_value(max(on_point)), self._p_value(max(counts))
            if not between[-1] == here == after:
                points.append(point)
                at.append(here)
                between.append(after)
        return Steps(tuple(points), tuple(at), tuple(between))

    def __repr__(self) -> str:
        return f"<PFunction of n = {self.n} rows>"

    def __reduce__(self) -> tuple[type["PFunction"], tuple[Residuals, bool]]:
        return PFunction, (self._residuals, self.signed)

    @cached_property
    def _sides(self) -> Sequence[Absolute | OneSided]:
        return both_sides(self._residuals) if self.signed else [Absolute(self._residuals)]

    def _p_value(self, objections: int) -> Fraction:
        size = self.n + 1
        return Fraction(min(len(self._sides) * (size - objections), size), size)

    def _candidate(self, t: Ratio) -> Extended:
        return t.reduced(*self._residuals[:3])
