"""The conformal p-value is super-uniform.

Topic: Exchangeable scores.

Statement: p = (1 + #{S_i >= s}) / (n + 1) has P(p <= u) <= u for every u. Without ties it is
uniform on 1 / (n + 1), ..., 1.

Assumptions: The n + 1 scores are exchangeable.

Proof: (n + 1) p counts the elements of the bag that are >= s. For the i-th largest element that
count is at least i, and exactly i without ties. So at most floor((n + 1) u) of the n + 1 equally
likely elements give p <= u.

Checked: Up to 7 points, at every u.
"""

from fractions import Fraction

import certcp
from proofs.support.cases import bags, chance, untied


def among_many(calibration, test):
    return certcp.p_values(calibration, [test, test])[0]


def test_super_uniform():
    for bag in bags():
        law, size = certcp.exchangeable_law(certcp.p_value, bag, symmetric=True), len(bag)
        assert certcp.exchangeable_law(among_many, bag, symmetric=True) == law
        for u in law:  # P(p <= u) - u is largest at an atom.
            assert chance(law, lambda value: value <= u) <= u, (bag, u)
        if untied(bag):
            assert law == {Fraction(i, size): Fraction(1, size) for i in range(1, size + 1)}
