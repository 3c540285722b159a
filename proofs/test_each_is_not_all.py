"""Covering each of m points is not covering all of them.

Topic: What fails.

Statement: The 90% threshold of 9 scores covers each of 5 new points with probability 9/10, and all
five with probability 9/14.

Assumptions: Fourteen exchangeable scores without ties.

Proof: The threshold is the largest calibration score. It covers all five iff the largest of the 14
is one of the 9.

Checked: The whole example, exactly.
"""

from fractions import Fraction

import certcp


def test_five_new_points():
    def covered(calibration, tests):
        limit = certcp.threshold(calibration, "1/10")
        return sum(test <= limit for test in tests)

    law = certcp.exchangeable_law(covered, range(14), symmetric=True, holdout=5)
    assert sum(count * mass for count, mass in law.items()) == 5 * Fraction(9, 10)
    assert law[5] == Fraction(9, 14) == certcp.CoverageLaw(9, 9).moment(5)
