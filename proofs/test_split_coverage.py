"""The threshold of rank k = ceil((n + 1)(1 - alpha)) covers at least 1 - alpha.

Topic: Exchangeable scores.

Statement: For 1 <= k <= n + 1, the new score is <= S(k) with probability at least k / (n + 1), and
exactly that without ties. At k = ceil((n + 1)(1 - alpha)) this is at least 1 - alpha, and without
ties it is below 1 - alpha + 1 / (n + 1). The same holds within a group, with the group's own n.

Assumptions: The n + 1 scores are exchangeable. For groups, the pairs (group, score) are.

Proof: Fix the bag of all n + 1 scores, and let T be its k-th smallest element. The new score is
<= S(k) iff fewer than k of the others are strictly below it, that is, iff it is <= T. At least k
elements are <= T, exactly k without ties, and each element is the new one with probability
1 / (n + 1). Average over bags (bag-reduction). The bounds on k / (n + 1) are x <= ceil(x) < x + 1.
Given every point's group, the scores in the new point's group are still exchangeable.

Checked: Up to 7 points, with alpha at and between the breakpoints; groups up to 5 points.
"""

from fractions import Fraction
from itertools import product

import certcp
from proofs.support.cases import bags, levels, untied


def coverage(bag, alpha, symmetric=True):
    def covers(calibration, test):
        return test in certcp.interval(0, certcp.threshold(calibration, alpha))

    return certcp.exact_coverage(covers, bag, symmetric=symmetric)


def test_coverage_and_its_equality_case():
    for bag in bags():
        size = len(bag)
        for alpha in levels(size):
            promised, covered = Fraction(certcp.rank(size - 1, alpha), size), coverage(bag, alpha)
            assert 1 - alpha <= promised <= covered, (bag, alpha)
            if untied(bag):
                assert covered == promised < 1 - alpha + Fraction(1, size), (bag, alpha)


def test_the_order_of_the_calibration_scores_does_not_matter():
    for bag in bags(4):
        for alpha in levels(len(bag)):
            assert coverage(bag, alpha, symmetric=False) == coverage(bag, alpha), (bag, alpha)


def test_coverage_within_a_group():
    for size, others in product(range(1, 4), range(3)):
        bag = [("ours", 10 + i) for i in range(size)] + [("theirs", i) for i in range(others)]
        for alpha in levels(size):

            def ours_and_covered(calibration, test):
                groups, scores = [x[0] for x in calibration], [x[1] for x in calibration]
                limit = certcp.group_thresholds(scores, groups, alpha)[test[0]]
                return test[0] == "ours" and test[1] <= limit

            joint = certcp.exact_coverage(ours_and_covered, bag, symmetric=True)
            assert joint * len(bag) == certcp.rank(size - 1, alpha), (bag, alpha)
