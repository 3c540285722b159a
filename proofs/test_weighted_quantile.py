"""A score exceeds the weighted quantile exactly when its weighted tail is small.

Topic: Weighted and localized.

Statement: Let Q(u) be the least score at or below which lies a share u of the weight, with
Q(u) = -inf for u <= 0 and +inf for u > 1. Let beta be the share of weight on scores >= s. For every
real a and finite s, s > Q(1 - a) iff beta <= a.

Assumptions: Weights are not negative, and not all 0.

Proof: For 0 <= a < 1, s > Q(1 - a) iff the scores strictly below s hold a share 1 - a already, that
is, iff 1 - beta >= 1 - a. For a < 0 both sides are false, and for a >= 1 both are true.

Checked: Up to 4 points with weights 0, 1 and 3, at levels on and between the breakpoints.
"""

from fractions import Fraction
from itertools import product

from certcp import weighted
from proofs.support.cases import bags


def test_the_two_sides_agree():
    for bag in bags(4):
        for weights in filter(any, product((0, 1, 3), repeat=len(bag))):
            tails = {
                s: Fraction(
                    sum(w for x, w in zip(bag, weights, strict=True) if x >= s), sum(weights)
                )
                for s in range(1, max(bag) + 2)
            }
            for a in {x - nudge for x in tails.values() for nudge in (0, Fraction(1, 99))}:
                limit = weighted.quantile(bag, weights, 1 - a)
                assert all((s > limit) == (beta <= a) for s, beta in tails.items()), (bag, weights)
