"""The Hoeffding-Bentkus p-value for a bounded mean is valid, and is compared exactly.

Topic: Bounded losses.

Statement: Let S be the total of n observations from 0 to 1 whose means average alpha or more. For
s < n alpha let H(s) = (n alpha / s)^s (n (1 - alpha) / (n - s))^(n - s), with 0^0 = 1, and let
p(s) = min(H(s), e F(ceil s; n, alpha)); for larger s let p(s) = 1. Then P(p(S) <= delta) <= delta.
The package and the checker both decide p(s) <= delta exactly, ties included.

Assumptions: The observations are independent, and their bounds were fixed beforehand.

Proof: Let B be Bin(n, alpha), and g be convex and never rising. Moving each observation to 0 or 1
with the same mean raises E g(S), by convexity. So does making the means equal (Hoeffding, 1956),
and then lowering them to alpha. So E g(S) <= E g(B). With g(x) = exp(t (s - x)), Markov's
inequality at the best t gives P(S <= s) <= H(s) (Hoeffding, 1963).

For Bentkus's bound (2004), let j = ceil s. At j = n it is e. Else let c = ln(F(j + 1) / F(j)) > 0.
F is log-concave on the integers, so P(B <= t) <= F(j) exp(c (t - j)) for every t. With h = j + 1/c
and g(x) = max(h - x, 0), P(S <= j) <= c E g(B), and E g(B) is the integral of P(B <= t) up to h,
which is at most e F(j) / c. So p(s) >= P(S <= s) for every s, which makes p(S) a p-value.

e F is irrational, so enclosures part it from delta. H / delta is a product of integers with
rational exponents. Replacing x^a y^b by (x/d)^a (y/d)^b d^(a + b), with d = gcd(x, y), keeps the
product and lowers the product of the bases, so it ends. A base above 1 that is coprime to the
others and has an exponent other than 0 shows that the product is not 1; if none is left, it is 1.
Otherwise enclosures decide. The checker's logarithms err as in checker-mass.

Checked: Every law on {0, 1/2, 1} with masses in quarters, up to n = 8; both deciders against plain
fractions up to n = 12, with delta on each rational H and beside each bound; ties at fractional s.
"""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from certcp.binomial import bounded_means
from certcp.checker_parts import bounded_means as checker_part
from proofs.support.cases import chance, levels
from tests import oracles

E = sum(Fraction(1, math.factorial(i)) for i in range(80))  # Short by less than 1e-118.
NUDGE = Fraction(1, 10**60)
deciders = pytest.mark.parametrize("decider", [bounded_means, checker_part])


def hoeffding_squared(s, n, alpha):
    first = (n * alpha / s) ** int(2 * s) if s else 1
    return first * (n * (1 - alpha) / (n - s)) ** int(2 * (n - s))


def test_the_p_value_bounds_the_lower_tail_of_the_total():
    for weights in (w for w in product(range(5), repeat=3) if sum(w) == 4):
        law = {Fraction(x, 2): Fraction(w, 4) for x, w in enumerate(weights) if w}
        mean, totals = sum(x * mass for x, mass in law.items()), {Fraction(0): Fraction(1)}
        for n in range(1, 9 if 0 < mean < 1 else 0):
            before, totals = totals, Counter()
            for (s, a), (x, b) in product(before.items(), law.items()):
                totals[s + x] += a * b
            for s in totals:
                assert bounded_means.hoeffding_bentkus(s, n, mean) >= chance(totals, s.__ge__)


@deciders
def test_decisions_agree_with_plain_fractions(decider):
    for n, alpha in product((1, 2, 5, 12), levels(3)):
        for s in (Fraction(i, 2) for i in range(2 * n + 1)):
            if s >= n * alpha:
                assert not decider.mean_is_below(s, n, alpha, 1 - NUDGE)
                continue
            square = hoeffding_squared(s, n, alpha)
            root = Fraction(math.isqrt(square.numerator * square.denominator), square.denominator)
            bentkus = E * (1 - oracles.tail(n, math.ceil(s) + 1, alpha))
            near = [root, root - NUDGE, root + NUDGE, bentkus - NUDGE, bentkus + NUDGE]
            for delta in (x for x in near if 0 < x < 1):
                expected = square <= delta**2 or bentkus <= delta
                assert decider.mean_is_below(s, n, alpha, delta) == expected, (s, n, alpha, delta)


@deciders
def test_a_tie_at_a_fractional_total(decider):
    """With n = 1 and s = 1/2, H is 2 sqrt(alpha (1 - alpha))."""
    s, alpha, delta = Fraction(1, 2), Fraction(9, 10), Fraction(3, 5)
    assert decider.mean_is_below(s, 1, alpha, delta)
    assert not decider.mean_is_below(s, 1, alpha, delta - NUDGE)
    assert bounded_means.hoeffding_bentkus(s, 1, alpha).bounds() == (delta, delta)


@deciders
def test_a_long_total_of_many_observations(decider):
    n, alpha, s = 10**9, Fraction(1, 10), Fraction("99980000.123456789012345678")
    lower, upper = map(Fraction, bounded_means.hoeffding_bentkus(s, n, alpha).bounds(30))
    normal = math.e * math.erfc(20_000 / math.sqrt(2 * n * 0.09)) / 2
    assert lower == pytest.approx(normal, rel=1e-3)
    assert decider.mean_is_below(s, n, alpha, upper)
    assert not decider.mean_is_below(s, n, alpha, lower)
