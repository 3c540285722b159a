"""A finite threshold needs n >= 1 / alpha - 1, or (1 - alpha)^n <= delta for the PAC rank.

Topic: Exchangeable scores.

Statement: The marginal rank is at most n + 1 - m iff n >= m / alpha - 1; with alpha = a / b the
least such n is floor((m b - 1) / a). The PAC rank is at most n + 1 - m iff
F(m - 1; n, alpha) <= delta, which for m = 1 is (1 - alpha)^n <= delta. Either condition, once met,
holds for every larger n.

Assumptions: m >= 1, and 0 < alpha, delta < 1.

Proof: The marginal rank is n + 1 - floor((n + 1) alpha), and floor(x) >= m iff x >= m. In whole
numbers, (n + 1) a >= m b iff (n + 1) a > m b - 1 iff n >= floor((m b - 1) / a). The tail at rank k
is F(n - k; n, alpha) (pac-bound), which falls with k and with n (tail-monotone).

Checked: The shipped formula and both conditions for all n, m and alpha; sizes up to n = 40.
"""

import math
from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import sympy

import certcp
from certcp.split.sizes import marginal_size
from proofs.support.cases import levels
from proofs.support.symbolic import a, b, m, mass, n, nonnegative, p, q, same


def test_the_formula_is_the_least_size_for_all_orders():
    # Divide m b - 1 by a: the quotient is s and the remainder r, with a = r + 1 + spare.
    s, r, spare, extra = sympy.symbols("s r spare extra", nonnegative=True)
    divided = {b: (a * s + r + 1) / m}
    size = marginal_size(SimpleNamespace(numerator=a, denominator=b), m)
    assert size.func is sympy.floor
    assert same(size.args[0].subs(divided), s + r / a)
    surplus = ((n + 1) * a - m * b).subs(divided).subs(a, r + 1 + spare)
    assert nonnegative(surplus.subs(n, s + extra))
    assert nonnegative(-surplus.subs(n, s - 1 - extra) - 1)


def test_the_tail_at_the_largest_score_is_a_falling_power():
    assert same(mass(0, n), q**n)
    assert same(mass(0, n) - mass(0, n + 1), p * q**n)


def test_the_threshold_turns_finite_at_the_least_size():
    for alpha, n in product(levels(6), range(16)):
        finite = certcp.threshold(range(n), alpha) < math.inf
        assert finite == (n >= 1 / alpha - 1) == (n >= certcp.min_size(alpha)), (alpha, n)
        for delta in (Fraction(1, 20), (1 - alpha) ** 3):
            finite = certcp.threshold(range(n), alpha, delta) < math.inf
            assert finite == ((1 - alpha) ** n <= delta) == (n >= certcp.min_size(alpha, delta))


def test_deeper_orders():
    for alpha, delta, order in product(levels(3), (None, "0.1", "0.5", "0.9"), (1, 2, 5)):
        least = certcp.min_size(alpha, delta, order=order)
        for n in range(41):
            assert (certcp.rank(n, alpha, delta) <= n + 1 - order) == (n >= least)
