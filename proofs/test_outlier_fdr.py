"""Benjamini and Hochberg's rule on conformal p-values has a false discovery rate <= q m0 / m.

Topic: Exchangeable scores.

Statement: Of m tests, let m0 be inliers. Give each the p-value (1 + #{S >= score}) / (n + 1), and
reject the i smallest for the largest i with p(i) <= i q / m. The expected share of inliers among
the rejected is at most q m0 / m (Bates, Candes, Lei, Romano and Sesia, 2023). A part of the
rejected, chosen by other means, need not keep that rate.

Assumptions: Given the outliers' scores, the calibration scores and the inliers' are exchangeable.

Proof: Fix an inlier t. Pool its score with the n calibration scores, and give each other test the
p-value #{pool >= score} / (n + 1), and t the p-value 0. Let R' count the rejections then. It
depends on the pool as a bag, and given that bag and the other tests, t is uniform in the pool, so
P(p_t <= R' q / m) <= R' q / m (p-value). Suppose that t is rejected, among R in all. A test that is
less strange than t has the same p-value in both lists, which is at least p_t, and any other has one
of at most p_t <= R q / m in both. So the lists agree above the level R q / m, and R' = R. The
expectation of 1(t is rejected) / R is therefore at most q / m. Add up over the inliers.

certcp finds the largest j for which the R(j) tests with p <= j / (n + 1) have
j / (n + 1) <= R(j) q / m. Any such R(j) is an i that qualifies, and the largest i is one of them.

Checked: Every pattern of ties among up to 6 inliers, with up to 2 outliers in three places; a part
of the discoveries whose rate is above q.
"""

from fractions import Fraction
from itertools import combinations, product

import numpy as np

from certcp import outliers
from proofs.support.cases import bags


def rate(bag, inliers, strangers, fdr, keep=lambda rejected: rejected):
    shares = []
    for chosen in map(list, combinations(range(len(bag)), inliers)):
        tests = np.append(bag[chosen], strangers)
        rejected = keep(outliers.discoveries(np.delete(bag, chosen), tests, fdr).rejected)
        shares.append(Fraction(int(rejected[:inliers].sum()), max(int(rejected.sum()), 1)))
    return sum(shares) / len(shares)


def test_the_rate_on_every_bag():
    attained = 0
    for bag, inliers, strangers in product(bags(6, 5), (1, 2), ([], [2.5], [0, 9], [9, 9])):
        fdr = Fraction(3, 5) if len(bag) == 5 else Fraction(2, 3)
        bound = fdr * inliers / (inliers + len(strangers))
        found = rate(np.array(bag, float), inliers, strangers, fdr)
        assert found <= bound
        attained += found == bound
    assert attained


def test_a_part_of_the_discoveries_can_have_a_higher_rate():
    """Three inliers beside three plain outliers; the list drops the outliers."""
    found = rate(np.arange(12.0), 3, [99] * 3, "0.3", lambda x: x & (np.arange(6) < 3))
    assert found > Fraction(3, 10)
