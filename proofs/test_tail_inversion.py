"""The midpoint rule inverts the characteristic function, up to a far tail.

Topic: Binomial tails.

Statement: Take L nodes t = (2 i + 1) pi / (2 L), and let
T(t) = Im(exp(i (j + 1/2) t) (q + p exp(-i t))^n) / sin(t / 2). Then F differs from
(1 + sum T / L) / 2 by at most 2 exp(-r^2 / (2 n p q + 2 r / 3)), where r = 2 L - d - 1. Dropping
every node after t changes that value by at most |q + p exp(-i t)|^n / sin(t / 2).

Assumptions: d = np - j >= 0 and r > 0. Bernstein's inequality is taken as known (plan-horizon).

Proof: For y = m + 1/2 > 0, sin(y t) / sin(t / 2) = 1 + 2 cos t + ... + 2 cos(m t). The mean of
cos(h t) over the nodes is sin(h pi) / (2 L sin(h pi / (2 L))) = 0, unless h = 2 L g, when it is
(-1)^g. So the mean w(y) of sin(y t) / sin(t / 2) is odd in y, has modulus 1 at every half-integer,
and is the sign of y for |y| < 2 L. Put y = j + 1/2 - X with X binomial. Then F = (1 + E sign y) / 2
and the rule gives (1 + E w(y)) / 2; they differ by at most P(|y| > 2 L). That event needs
|X - np| > 2 L - |d - 1/2| > r, and Bernstein's inequality bounds its two sides. Last,
|q + p exp(-i t)|^2 = 1 - 4 p q sin(t / 2)^2 falls on (0, pi), and fewer than L nodes are dropped.

The code picks L in floats, but works out both bounds in balls for the L that it picked.

Checked: The trigonometric steps for all m, h and L; the wave up to L = 6; the shipped balls against
integers up to n = 300, and against Arb's incomplete beta function at three large n.
"""

import math
from fractions import Fraction
from itertools import product

import sympy
from flint import arb
from sympy import cos, sin

from certcp.binomial.tails import _Tail
from proofs.support.balls import ball, beta_ball
from proofs.support.symbolic import i, m, p
from tests import oracles


def vanishes(expression):
    return sympy.expand(expression.rewrite(sympy.exp)) == 0


def test_the_trigonometric_steps():
    t = sympy.Symbol("t", real=True)
    assert vanishes(sin(m * t + t / 2) - sin(m * t - t / 2) - 2 * cos(m * t) * sin(t / 2))
    assert vanishes(2 * sin(t) * cos((2 * i + 1) * t) - sin(2 * (i + 1) * t) + sin(2 * i * t))
    real, imaginary = 1 - 2 * p * sin(t / 2) ** 2, -2 * p * sin(t / 2) * cos(t / 2)
    assert vanishes(real + sympy.I * imaginary - (1 - p + p * sympy.exp(-sympy.I * t)))
    assert vanishes(real**2 + imaginary**2 - (1 - 4 * p * (1 - p) * sin(t / 2) ** 2))


def test_the_square_wave():
    for nodes, m in product(range(1, 7), range(-26, 26)):
        angles = [arb.pi() * (2 * i + 1) / (2 * nodes) for i in range(nodes)]
        wave = sum(((m + 0.5) * t).sin() / (t / 2).sin() for t in angles) / nodes
        assert abs(wave - (-1) ** (m // (2 * nodes) % 2)) < 1e-60


def test_the_shipped_balls_hold_the_tail():
    """Few bits make the aliasing and the dropped nodes large enough to matter."""
    for n, p in product((5, 60, 300), (Fraction(1, 10), Fraction(1, 2), Fraction(6, 7))):
        for j in {max(math.ceil(n * p) - back, 0) for back in (1, 2, 5, 12)}:
            tail = ball(1 - oracles.tail(n, j + 1, p))
            for bits in (1, 16, 100):
                found = _Tail(j, n, p)._by_inversion(bits)
                assert found.contains(tail), (j, n, p, bits)
                assert n < 300 or bits > 16 or found.rad() < arb(2) ** -bits


def test_large_sizes_against_the_incomplete_beta_function():
    for n, gap in ((10**6, 1), (10**9, 5000), (10**15, 10**7)):
        j, p = n // 10 - gap, Fraction(1, 10)
        assert _Tail(j, n, p)._by_inversion(48).contains(beta_ball(j, n, p).mid())
