"""The weighted conformal threshold covers at least 1 - alpha under covariate shift.

Topic: Weighted and localized.

Statement: Give each of the n + 1 points the weight w(x), and place the test point's at +inf. The
test score is at most the 1 - alpha quantile with probability at least 1 - alpha.

Assumptions: The points are independent. The calibration points have the law P, and the test point
has a density against P that is proportional to w(x).

Proof: Given the bag of all n + 1 points, point i is the test point with probability proportional to
w(i). Let T be the bag's own weighted 1 - alpha quantile. Moving the test point's weight up to +inf
cannot lower the quantile, so a test score <= T is accepted. The points with scores <= T hold at
least 1 - alpha of the weight. Average over bags.

Checked: Up to 4 points with weights 1 and 4; and one shift in full, by enumerating all samples of
n = 4, where equal weights fail.
"""

from fractions import Fraction
from itertools import product

import certcp
from certcp import weighted
from proofs.support.cases import bags, levels


def test_every_bag():
    for bag in bags(4):
        for weights, alpha in product(product((1, 4), repeat=len(bag)), levels(3)):
            covered = 0
            for i, (score, own) in enumerate(zip(bag, weights, strict=True)):
                others = ([*x[:i], *x[i + 1 :]] for x in (bag, weights))
                covered += own * (score <= weighted.threshold(*others, alpha, test_weight=own))
            assert covered >= (1 - alpha) * sum(weights), (bag, weights, alpha)


def test_one_shift_in_full():
    before, after = {1: 6, 2: 3, 3: 1}, {1: 1, 2: 3, 3: 6}  # Of x, in tenths; the score is x.

    def coverage(weight):
        def given(sample):
            weights = list(map(weight, sample))
            limits = {
                x: weighted.threshold(sample, weights, 0.2, test_weight=weight(x)) for x in after
            }
            return Fraction(sum(after[x] for x, limit in limits.items() if x <= limit), 10)

        law = certcp.iid_law(given, before, 4, symmetric=True)
        return sum(value * mass for value, mass in law.items())

    assert (
        coverage(lambda x: 1) < Fraction(4, 5) <= coverage(lambda x: Fraction(after[x], before[x]))
    )
