"""The interval from S(r) to S(s) covers as the single rank s - r does.

Topic: Exchangeable scores.

Statement: For 0 <= r < s <= n + 1, the closed interval [S(r), S(s)] covers at least
(s - r) / (n + 1), and exactly that without ties. For i.i.d. scores its coverage given the
calibration set is Beta(s - r, n + 1 - s + r), or stochastically larger with ties. So the least
valid width s - r is the one-sided rank, marginal or PAC.

Assumptions: Exchangeable scores, i.i.d. for the second claim. r and s are fixed in advance.

Proof: Break ties at random. If the new score's rank is one of r + 1, ..., s it lies in the
interval, and without ties only then; the rank is uniform (uniform-rank). For i.i.d. scores write
S_i = Q(V_i), with Q the quantile function and V_i uniform. The interval holds Q(v) for every v from
V(r) to V(s), so it covers at least V(s) - V(r), and exactly that for a continuous law. The n + 1
gaps between uniform order statistics have a constant joint density, so they are exchangeable, and
the sum of any s - r of them has the law of V(s - r) (beta-law).

Checked: Up to 7 points, with alpha at and between the breakpoints; PAC on six laws up to n = 6.
"""

from fractions import Fraction
from itertools import product

import certcp
from proofs.support.cases import bags, chance, levels, score_laws, untied


def test_marginal_coverage():
    for bag in bags():
        for alpha in levels(len(bag)):

            def covers(calibration, test):
                lower, upper = certcp.two_sided_thresholds(calibration, alpha)
                return lower <= test <= upper

            r, s = certcp.two_sided_ranks(len(bag) - 1, alpha)
            covered = certcp.exact_coverage(covers, bag, symmetric=True)
            assert covered >= Fraction(s - r, len(bag)) >= 1 - alpha > Fraction(s - r - 1, len(bag))
            assert covered == Fraction(s - r, len(bag)) or not untied(bag), (bag, alpha)


def test_pac_coverage():
    for law, n, alpha, delta in product(score_laws(), (3, 6), levels(3), levels(2)):

        def coverage(sample):
            lower, upper = certcp.two_sided_thresholds(sample, alpha, delta)
            return chance(law, lambda score: lower <= score <= upper)

        covered = certcp.iid_law(coverage, law, n, symmetric=True)
        assert chance(covered, lambda value: value < 1 - alpha) <= delta
