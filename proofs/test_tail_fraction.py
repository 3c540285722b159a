"""The tail is K over a continued fraction of positive terms, whose convergents bracket it.

Topic: Binomial tails.

Statement: With d = np - j, a(m) = m q (j + 1 - m) and b(m) = d + m (1 + q),

    K / F = d + a(1) / (b(1) + a(2) / (b(2) + ... + a(j) / b(j))).

Even convergents are at most K / F, and odd ones at least.

Assumptions: 0 <= j < np and 0 < p < 1.

Proof: Let M(m) be the sum of C(j - i, m) f(i) over i <= j, so M(0) = F, M(m) > 0 up to m = j, and
M(j + 1) = 0. Let W(i) = K(i) C(j - i, m). Since K(i - 1) = q i f(i), Pascal's rule gives

    W(i) - W(i - 1) = f(i) ((np - i) C(j - i, m) - q i C(j - i, m - 1)).

Sum over i <= j. For m = 0 this is K = d M(0) + M(1). For m >= 1, W(j) = 0, and it rearranges to

    (m + 1) M(m + 1) + b(m) M(m) = q (j + 1 - m) M(m - 1).

With r(m) = m M(m) / M(m - 1), these read K / F = d + r(1) and r(m) = a(m) / (b(m) + r(m + 1)).
Convergent m puts 0 in place of r(m + 1) >= 0, and each level of the fraction reverses the direction
of that change. Wallis's recurrence X(m) = b(m) X(m - 1) + a(m) X(m - 2) gives the convergents'
numerators and denominators, and dividing all four current values by one number changes no ratio.

Checked: The recurrences for all n, j and m; the shipped brackets and balls against integers up to
n = 40, and against Arb's incomplete beta function at three large n.
"""

from fractions import Fraction
from itertools import islice, product

import sympy
from flint import arb

from certcp.binomial.continued_fraction import brackets
from certcp.binomial.tails import _Tail
from proofs.support.balls import ball, beta_ball, kernel_ball
from proofs.support.symbolic import choose, i, j, kernel, m, mass, n, p, q, same
from tests import oracles

GAP = n * p - j


def test_the_first_relation_telescopes():
    assert same((GAP + (j - i)) * mass(i, n), kernel(i, n) - kernel(i - 1, n))
    assert kernel(-1, n) == 0


def test_the_recurrence_telescopes():
    def w(i):
        return kernel(i, n) * choose(j - i, m)

    summand = (
        (m + 1) * choose(j - i, m + 1)
        + (GAP + m * (1 + q)) * choose(j - i, m)
        - q * (j + 1 - m) * choose(j - i, m - 1)
    )
    assert same(summand * mass(i, n), w(i) - w(i - 1))


def test_the_remainders_obey_the_fraction():
    earlier, now, b = sympy.symbols("earlier now b")
    later = (q * (j + 1 - m) * earlier - b * now) / (m + 1)
    assert same(m * now / earlier, m * q * (j + 1 - m) / (b + (m + 1) * later / now))


def test_a_step_of_wallis_is_one_more_level():
    a, b, r, top, old_top, bottom, old_bottom = sympy.symbols("a b r A A0 B B0")
    deeper = (top + a / (b + r) * old_top) / (bottom + a / (b + r) * old_bottom)
    assert same(
        deeper, (b * top + a * old_top + r * top) / (b * bottom + a * old_bottom + r * bottom)
    )


def test_the_shipped_convergents_bracket_and_end():
    for n, p in product((1, 2, 7, 40), (Fraction(1, 10), Fraction(1, 2), Fraction(19, 20))):
        for j in (j for j in range(n) if j < n * p):
            tail = ball(1 - oracles.tail(n, j + 1, p))
            ratio, hair = kernel_ball(j, n, p) / tail, arb(2) ** -200
            for terms, lower, upper in islice(brackets(j, ball(1 - p), ball(n * p - j)), 11):
                assert lower - hair < ratio < upper + hair, (j, n, p, terms)
                assert terms <= j or upper - lower < hair
            for bits in (8, 100):
                assert _Tail(j, n, p)._by_fraction(bits).overlaps(tail), (j, n, p)


def test_large_sizes_against_the_incomplete_beta_function():
    for n, gap in ((10**5, 500), (10**9, 10**5), (10**15, 10**8)):
        j, p = n // 10 - gap, Fraction(1, 10)
        found = _Tail(j, n, p)._ball(64)
        assert found.overlaps(beta_ball(j, n, p))
        assert found.rel_accuracy_bits() > 56
