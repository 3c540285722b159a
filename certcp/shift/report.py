"""`Shift`: how far two samples lie apart, and whether chance explains it."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Self

from certcp import certificates
from certcp.inputs.numbers import Extended, extended, nearest_float
from certcp.reports.answers import Answer
from certcp.reports.plots import Axes
from certcp.results import Certified, Judgement
from certcp.scores.columns import Scores
from certcp.shift import law
from certcp.shift.bounds import margin_upper
from certcp.shift.plots import plot_distributions, plot_gaps
from certcp.shift.walks import Gap, Walk
from certcp.shift.words import shift_answer
from certcp.verdicts import FAILS, HOLDS, INCONCLUSIVE, Verdict

CONSISTENT, SHIFTED = Verdict("consistent", HOLDS), Verdict("shifted", FAILS)
_LEVELS = (80, 90, 95, 99)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Shift(Judgement):
    """New scores against the calibration's, at every threshold at once."""

    calibration: Scores = field(repr=False)
    new: Scores = field(repr=False)
    significance: Fraction
    tolerance: Fraction
    two_sided: bool
    higher_is_better: bool
    walk: Walk = field(repr=False)
    gap: Gap
    """The threshold at which the samples lie furthest apart, on a side that is tested."""
    chance: law.PValue
    of_scores: bool = True
    """False for a column that no threshold is set on, so that nothing is said of coverage."""
    deployed: tuple[str, Gap] | None = None
    """The threshold in use, if it is known, and what it accepts."""
    title = "Test for a shift"

    @classmethod
    def of(
        cls,
        calibration: Scores,
        new: Scores,
        significance: Fraction,
        tolerance: Fraction,
        two_sided: bool,
        higher_is_better: bool,
    ) -> Self:
        walk = Walk.of(calibration, new, higher_is_better)
        fall, rise = walk.extremes()
        gap = rise if two_sided and -rise.fall > fall.fall else fall
        return cls(
            calibration=calibration,
            new=new,
            significance=significance,
            tolerance=tolerance,
            two_sided=two_sided,
            higher_is_better=higher_is_better,
            walk=walk,
            gap=gap,
            chance=law.p_value(walk, gap, two_sided, significance),
        )

    def of_others(self, calibration: Scores, new: Scores) -> Self:
        """The same question about other scores."""
        levels = self.significance, self.tolerance
        return self.of(calibration, new, *levels, self.two_sided, self.higher_is_better)

    @property
    def n(self) -> int:
        return len(self.calibration)

    @property
    def m(self) -> int:
        return len(self.new)

    @property
    def assumption(self) -> str:
        """Under which "shifted" has a chance of at most the significance."""
        return "i.i.d." if self.tolerance else "exchangeable"

    @property
    def sides(self) -> int:
        return 2 if self.two_sided else 1

    @property
    def statistic(self) -> Fraction:
        """The largest fall of coverage over all thresholds; if two-sided, the largest change."""
        return abs(self.gap.fall)

    @cached_property
    def threshold(self) -> Extended:
        """The score at which the statistic is reached."""
        gap = self.gap
        scores, k = (self.new, gap.new) if gap.fall < 0 else (self.calibration, gap.calibration)
        rank = len(scores) + 1 - k if self.higher_is_better else k
        return extended(scores.order_statistic(rank), "score")

    @property
    def p_value(self) -> Fraction:
        """For no shift at all, whatever the tolerance. It is never too small: see `method`."""
        return self.chance.upper

    @property
    def method(self) -> str:
        """The p-value is "exact", "enclosed" to eight digits or more, or only "bounded" above.

        It is counted exactly if n m <= 40,000, or if floats cannot settle the verdict. The bound
        serves where the count would take over half a second, or is under about 1e-220.
        """
        return self.chance.method

    @cached_property
    def margin(self) -> Fraction:
        return margin_upper(self.n, self.m, self.significance, self.sides)

    @property
    def shift_lower(self) -> Fraction:
        """The true shift is at least this, with confidence 1 - significance."""
        return max(self.statistic - self.margin, Fraction(0))

    @property
    def shift_upper(self) -> Fraction:
        """The true shift is at most this, with confidence 1 - significance."""
        return min(self.statistic + self.margin, Fraction(1))

    @cached_property
    def could_fail(self) -> bool:
        """Whether samples of these sizes would be called shifted if they did not overlap."""
        if self.tolerance:
            return self.tolerance + self.margin < 1
        needed = self.sides / self.significance
        enough = min(self.n, self.m, math.ceil(needed).bit_length())  # C(2k, k) >= 2**k.
        return math.comb(self.n + self.m, enough) >= needed

    @cached_property
    def finding(self) -> Verdict:
        if not self.could_fail:
            return INCONCLUSIVE
        if self.tolerance:
            return SHIFTED if self.shift_lower > self.tolerance else CONSISTENT
        return SHIFTED if self.p_value <= self.significance else CONSISTENT

    def answer(self) -> Answer:
        return shift_answer(self)

    def pictures(self) -> list[Axes]:
        name = "score" if self.of_scores else "value"
        return [
            plot_distributions(
                self.calibration,
                self.new,
                self.gap,
                nearest_float(self.threshold),
                self.higher_is_better,
                name,
            ),
            plot_gaps(self.walk, self.gap, "coverage" if self.of_scores else "share"),
        ]

    def _claim(self) -> Certified | None:
        return certificates.shift(self)

    def at_levels(self) -> list[Gap]:
        """At the thresholds that cover the customary shares of the calibration."""
        counts = [math.ceil(Fraction(self.n * level, 100)) for level in _LEVELS]
        places = self.walk.calibration.searchsorted(counts).tolist()
        return [self.walk.at(place) for place in dict.fromkeys(places)]
