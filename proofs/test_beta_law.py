"""Given the calibration set, the coverage follows Beta(k, n + 1 - k).

Topic: I.i.d. scores.

Statement: Let G be the scores' distribution function and C = G(S(k)), with k <= n. Then
P(C <= v) = P(Bin(n, v) >= k), with density k C(n, k) v^(k - 1) (1 - v)^(n - k). The density is
positive on (0, 1), so a quantile lies above v iff the tail at v is below its level.

Assumptions: The scores are i.i.d. and G is continuous.

Proof: The G(S_i) are i.i.d. uniform, and C is the k-th smallest of them. It is <= v iff at least k
of them are. Write g(i) = i C(n, i) v^(i - 1) (1 - v)^(n - i). The derivative of the binomial mass
at i is g(i) - g(i + 1), and g(n + 1) = 0, so the sum over i >= k telescopes to g(k).

Newton's method only proposes the ends of a quantile's enclosure; the tails at those ends decide.

Checked: The telescoping step for all n and k; density, distribution and quantiles up to n = 7.
"""

from fractions import Fraction

import sympy

import certcp
from proofs.support.cases import POINTS, levels
from proofs.support.symbolic import i, mass, n, p, q, same
from tests import oracles


def test_the_derivative_telescopes():
    def g(i):
        return i * mass(i, n) / p

    assert same(mass(i, n).diff(p) - mass(i, n).diff(q), g(i) - g(i + 1))
    assert g(n + 1) == 0


def test_the_shipped_law_is_the_integral_of_the_density():
    for n in range(1, POINTS + 1):
        for k in range(1, n + 1):
            density = sympy.Poly(k * sympy.binomial(n, k) * p ** (k - 1) * (1 - p) ** (n - k), p)
            law, integral = certcp.CoverageLaw(n, k), density.integrate()
            for v in (0, *levels(4), 1):  # Nine points fix a polynomial of degree 7.
                assert law.pdf(v) == density.eval(v), (n, k, v)
                assert law.cdf(v) == integral.eval(v), (n, k, v)


def test_quantiles_are_enclosed():
    for n, k in ((2, 1), (4, 4), (POINTS, 2), (POINTS, 6)):
        for level in (Fraction(1, 10**9), Fraction(1, 20), Fraction(2, 3)):
            lower, upper = map(Fraction, certcp.CoverageLaw(n, k).quantile(level).bounds(30))
            assert oracles.tail(n, k, lower) <= level <= oracles.tail(n, k, upper)
            assert upper - lower <= upper / 10**29
