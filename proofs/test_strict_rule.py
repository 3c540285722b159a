"""The strict rule, score < threshold, can cover nothing.

Topic: What fails.

Statement: With constant scores and a finite threshold, the strict rule covers with probability 0.
Without ties it is as good as `<=`.

Assumptions: Those of split-coverage, but with `<` for `<=`.

Proof: The new score equals the threshold.

Checked: The example at n = 19; it is the worst tie pattern of 7 points.
"""

from fractions import Fraction

import certcp


def covers(calibration, test):
    return test < certcp.threshold(calibration, "1/5")


def test_constant_scores_are_never_covered():
    assert certcp.exact_coverage(covers, [7] * 20) == 0
    assert certcp.exact_coverage(covers, range(20), symmetric=True) == Fraction(4, 5)
    assert certcp.worst_ties(covers, 7, symmetric=True) == ([1] * 7, 0)
