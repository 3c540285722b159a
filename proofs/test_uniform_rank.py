"""The new score's rank among all n + 1 is uniform.

Topic: Exchangeable scores.

Statement: Let R be one more than the number of calibration scores strictly below the new one.
Then P(R <= k) >= k / (n + 1) for k <= n + 1. Without ties, or with ties broken at random, R is
uniform on 1, ..., n + 1.

Assumptions: The n + 1 scores are exchangeable.

Proof: Fix the bag and sort it. The new score is equally likely to be in each place (bag-reduction).
The element in place i has at most i - 1 elements strictly below it, and exactly i - 1 without
ties. Breaking ties by independent uniform draws keeps the scores exchangeable and leaves no ties.

Checked: Up to 7 points.
"""

from collections import Counter
from fractions import Fraction

import certcp
from certcp.scores.columns import as_scores
from proofs.support.cases import bags, chance, untied


def ranks(calibration, test):
    """The lowest and the highest rank that the ties allow."""
    below, at_most = as_scores(calibration).counts(as_scores([test]))
    return int(below[0]) + 1, int(at_most[0]) + 1


def test_the_rank_is_uniform_once_ties_are_broken():
    for bag in bags():
        law, size = certcp.exchangeable_law(ranks, bag, symmetric=True), len(bag)
        broken = Counter()
        for (lowest, highest), mass in law.items():
            assert lowest == highest or not untied(bag)
            broken.update(dict.fromkeys(range(lowest, highest + 1), mass / (highest + 1 - lowest)))
        assert broken == dict.fromkeys(range(1, size + 1), Fraction(1, size)), bag
        for k in range(1, size + 1):
            assert chance(law, lambda pair: pair[0] <= k) >= Fraction(k, size), (bag, k)
