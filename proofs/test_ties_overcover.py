"""Ties break the upper bound on coverage.

Topic: What fails.

Statement: With constant scores, n = 19 and alpha = 1/10, the coverage is 1, above 1 - alpha + 1 /
(n + 1) = 19/20. Without ties it is 9/10.

Assumptions: Those of split-coverage, but with ties.

Proof: The threshold is the constant, and so is the new score.

Checked: The whole example, exactly.
"""

from fractions import Fraction

import certcp


def covers(calibration, test):
    return test <= certcp.threshold(calibration, "1/10")


def test_constant_scores_are_always_covered():
    assert certcp.exact_coverage(covers, [7] * 20) == 1
    assert certcp.exact_coverage(covers, range(20), symmetric=True) == Fraction(9, 10)
