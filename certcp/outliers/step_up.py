"""Benjamini and Hochberg's step-up rule on conformal p-values, in integers."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from certcp.binomial.float_arrays import exact_integers
from certcp.inputs.columns import Ints, Mask
from certcp.scores.columns import Scores


@dataclass(frozen=True, eq=False)
class Tests:
    """m test scores against n calibration scores. Each p-value is a multiple of 1 / (n + 1)."""

    calibration: Scores
    scores: Scores
    higher_is_better: bool

    @cached_property
    def numerators(self) -> Ints:
        """For each test, one more than the calibration scores that are at least as strange."""
        below, at_most = self.calibration.counts(self.scores)
        return 1 + (at_most if self.higher_is_better else len(self.calibration) - below)

    @cached_property
    def reached(self) -> Ints:
        """For j from 1 to n, how many p-values are at most j / (n + 1).

        Those are the tests beyond the j-th strangest calibration score, so no test is looked up.
        """
        below, at_most = self.scores.counts(self.calibration)
        return np.sort(below if self.higher_is_better else len(self.scores) - at_most)

    def rejected(self, fdr: Fraction) -> Mask:
        """The i smallest p-values, for the largest i whose own is at most i fdr / m.

        Proof: outlier-fdr.
        """
        n, m = len(self.calibration), len(self.scores)
        slope = fdr * (n + 1) / m  # Step j is under the line if j <= slope * reached.
        steps = np.arange(1, n + 1)
        factor = Fraction(1, max(slope.as_integer_ratio()))
        left, right = (exact_integers(x, factor) for x in (steps, self.reached))
        under = np.flatnonzero(left * slope.denominator <= right * slope.numerator)
        if not len(under):
            return np.zeros(m, bool)
        j = int(under[-1]) + 1
        if self.higher_is_better:
            return self.scores.at_most(self.calibration.order_statistic(j), strict=True)
        return ~self.scores.at_most(self.calibration.order_statistic(n + 1 - j))

    def least_fdr(self, listed: Mask) -> Fraction:
        """The rate that puts the largest p-value of a list on the line. The list is not empty."""
        largest = Fraction(int(self.numerators[listed].max()), len(self.calibration) + 1)
        return largest * len(self.scores) / int(listed.sum())
