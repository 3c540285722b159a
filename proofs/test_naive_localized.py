"""The naive localized quantile under-covers.

Topic: What fails.

Statement: Take the points (x, score) = (0, 1), (-1, 2), (1, 3) in random order, and the kernel that
is 1 within distance 1. At alpha = 1/2, the weighted threshold with the test point's kernel row as
weights covers 1/3. With nine copies of the first point and alpha = 1/10, it covers 9/11.

Assumptions: Exchangeable points.

Proof: The rule covers a point iff the share of its row on lower scores is below 1 - alpha. For the
two outer points that share is exactly 1 - alpha. The weights depend on the test point, so they are
no likelihood ratio, and weighted-coverage does not apply; localized-coverage repairs it.

Checked: Both examples, exactly.
"""

from fractions import Fraction

import certcp
from certcp import weighted


def coverages(copies, alpha):
    def naive(calibration, test):
        weights = [int(abs(x - test[0]) <= 1) for x, _ in calibration]
        return test[1] <= weighted.threshold(
            [s for _, s in calibration], weights, alpha, test_weight=1
        )

    def recalibrated(calibration, test):
        X, scores = zip(*calibration, strict=True)
        method = weighted.Localized(scores, X, bandwidth=1, kernel="box")
        return test[1] in method.predict_set(test[0], alpha)

    bag = [*[(0, 1)] * copies, (-1, 2), (1, 3)]
    return [certcp.exact_coverage(rule, bag, symmetric=True) for rule in (naive, recalibrated)]


def test_the_examples():
    assert coverages(1, "1/2") == [Fraction(1, 3), 1]
    assert coverages(9, "1/10") == [Fraction(9, 11), 1]
