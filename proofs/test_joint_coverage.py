"""All of m new points are covered with probability at least prod (k + i) / (n + 1 + i).

Topic: Exchangeable scores.

Statement: The product runs over 0 <= i < m, and is exact without ties. It rises with k, so the
least rank at which it reaches 1 - alpha is the least valid one. That rank is at most Bonferroni's,
the marginal rank for alpha / m, and can be smaller.

Assumptions: The n + m scores are exchangeable.

Proof: Put j = m in holdout-count: C(m + k - 1, m) / C(n + m, m), which is the product. Raising k by
one multiplies it by (k + m) / k. At Bonferroni's rank each point is missed with probability at most
alpha / m, so that rank is valid, and no smaller than the least valid one.

Checked: The product and its rise for all n, m and k; coverage and minimality up to 7 points.
"""

from fractions import Fraction

import certcp
from certcp.scores.columns import as_scores
from proofs.support.cases import bags, chance, levels, untied
from proofs.support.symbolic import choose, k, m, n, same


def all_covered(k, m):
    return choose(m + k - 1, m) / choose(n + m, m)


def test_the_product_and_its_rise():
    assert same(all_covered(k, 0), 1)
    assert same(all_covered(k, m + 1), all_covered(k, m) * (k + m) / (n + 1 + m))
    assert same(all_covered(k + 1, m), all_covered(k, m) * (1 + m / k))


def least_rank_that_covers(calibration, tests):
    limits = map(as_scores(calibration).order_statistic, range(1, len(calibration) + 2))
    return next(k for k, limit in enumerate(limits, 1) if max(tests) <= limit)


def test_the_joint_rank_is_valid_and_least():
    for bag in bags():
        for m in range(1, len(bag) + 1):
            needed = certcp.exchangeable_law(least_rank_that_covers, bag, symmetric=True, holdout=m)
            for alpha in levels(len(bag)):
                joint = certcp.joint_rank(len(bag) - m, alpha, m)
                covered = chance(needed, joint.rank.__ge__)
                assert 1 - alpha <= joint.coverage_lower <= covered, (bag, m, alpha)
                assert joint.rank <= joint.bonferroni_rank
                if untied(bag):
                    assert joint.coverage_lower == covered
                    assert chance(needed, joint.rank.__gt__) < 1 - alpha, (bag, m, alpha)


def test_it_can_beat_bonferroni():
    joint = certcp.joint_rank(4, Fraction(1, 2), 4)
    assert (joint.rank, joint.bonferroni_rank) == (4, 5)
