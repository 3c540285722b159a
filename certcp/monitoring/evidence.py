"""One look at a log: the chance of so low a coverage, from rows or from units of rows."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.binomial.beta_binomial import count_at_most
from certcp.binomial.bounded_means import hoeffding_bentkus
from certcp.binomial.tails import check_trials, lower_tail
from certcp.exact.real import Known, Real
from certcp.monitoring.alarms import coverage_floor
from certcp.split.law import CoverageLaw


def so_few_runs(runs: int, misses: int, covered: int) -> Real:
    """The chance that misses in a random order make at most so many runs. Proof: runs."""
    if runs >= misses:
        return Known(Fraction(1))
    return count_at_most(runs, covered + 1, misses - 1, misses - runs)


@dataclass(frozen=True)
class Evidence:
    """`covered` of `size` independent observations: rows, or else each unit's share covered."""

    covered: Fraction
    size: int
    by_unit: bool

    @property
    def mean(self) -> Fraction:
        return self.covered / self.size

    def under(self, target: Fraction) -> Real:
        """The p-value of "the mean coverage is the target or more".

        Proof: holdout-target.
        """
        check_trials(self.size)
        if target == 1:
            return Known(Fraction(self.covered == self.size))
        if self.by_unit:
            return hoeffding_bentkus(self.covered, self.size, target)
        return lower_tail(int(self.covered), self.size, target)

    def over(self, target: Fraction) -> Real:
        """The p-value of "the mean coverage is the target or less"."""
        return Evidence(self.size - self.covered, self.size, self.by_unit).under(1 - target)

    def unexplained(self, law: CoverageLaw, significance: Fraction) -> tuple[Real, Fraction]:
        """The p-value of "this calibration made the log", and the level at which it rejects.

        Units are tested against the calibration's floor, which takes half of the significance.

        Proofs: holdout-count, holdout-target.
        """
        if not self.by_unit or law.k > law.n:
            return law.holdout_cdf(int(self.covered), self.size), significance
        floor = coverage_floor(law, significance / 2)
        return self.under(floor) if floor else Known(Fraction(1)), significance / 2


@dataclass(frozen=True)
class Seen:
    """`covered` of `total` cases, and the independent observations that they make."""

    covered: int
    total: int
    evidence: Evidence
    runs: int | None = None
    """Of consecutive misses, if the order of the cases is known."""

    @classmethod
    def of_cases(cls, covered: int, total: int, runs: int | None = None) -> "Seen":
        return cls(covered, total, Evidence(Fraction(covered), total, False), runs)

    @classmethod
    def of_units(cls, covered: NDArray[Any], total: NDArray[Any]) -> "Seen":
        """From the counts of each unit. One with no case is passed over."""
        sizes, places = np.unique(total, return_inverse=True)
        sums = np.zeros(len(sizes), covered.dtype)
        np.add.at(sums, places, covered)
        shares = (Fraction(int(x), int(size)) for x, size in zip(sums, sizes, strict=True) if size)
        units, cases = int(np.count_nonzero(total)), int(total.sum())
        return cls(int(sums.sum()), cases, Evidence(sum(shares, Fraction(0)), units, cases > units))

    @property
    def miss_rate(self) -> Fraction:
        """Of the cases or of the units, whichever is the worse."""
        return 1 - min(Fraction(self.covered, self.total), self.evidence.mean)
