"""Marginal coverage of 95% allows 0% in a group of mass 5%.

Topic: What fails.

Statement: In a bag of 20 points where one point, the only one of its group, has the largest score,
the 95% threshold covers 19/20 in all and never covers that group. A threshold for each group covers
it always.

Assumptions: Those of split-coverage.

Proof: The threshold is the largest of 19 scores, so it misses exactly the largest of the 20. That
point's group has no calibration scores, so its own threshold is +inf.

Checked: The whole example, exactly.
"""

from fractions import Fraction

import certcp

BAG = [*(("common", score) for score in range(19)), ("rare", 100)]


def outcome(calibration, test):
    groups, scores = zip(*calibration, strict=True)
    own = certcp.group_thresholds(scores, groups, "0.05")[test[0]]
    return test[0], test[1] <= certcp.threshold(scores, "0.05"), test[1] <= own


def test_the_rare_group_is_never_covered():
    assert certcp.exchangeable_law(outcome, BAG, symmetric=True) == {
        ("common", True, True): Fraction(19, 20),
        ("rare", False, True): Fraction(1, 20),
    }
