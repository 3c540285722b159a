"""The normal law with its skewness term is within 0.1 / variance of the binomial.

Topic: Binomial tails.

Statement: With V = s^2 = n p q and x = (j + 1/2 - np) / s, for every whole j,

    |F - Phi(x) - (q - p)(1 - x^2) phi(x) / (6 s)| <= 0.098 / V.

Assumptions: V >= 399. The code asks for a rounded V >= 400 and allows 0.1 / V.

Proof: Write E exp(i t (X - np)) = R exp(i A), u = 2 sin(t / 2), g = exp(-V t^2 / 2) and
B = -V (q - p) t^3 / 6. The integral of sin(y t) / u over (0, pi) is pi / 2 times the sign of the
half-integer y (tail-inversion). So, with the Gaussian's Fourier transform,

    F - 1/2             = (1 / pi) integral over (0, pi)  of R sin(s x t - A) / u,
    approximation - 1/2 = (1 / pi) integral over (0, inf) of g (sin(s x t) - B cos(s x t)) / t.

Here R = (1 - p q u^2)^(n / 2) <= exp(-V u^2 / 2) and A' = -V (q - p) u^2 / (2 (1 - p q u^2)).
For t <= 1/2 we have t - t^3 / 24 <= u <= t, 0 <= t^2 - u^2 <= t^4 / 12 and p q u^2 <= 1/16, so R
and g are at most h = exp(-0.979 V t^2 / 2). Change one integrand into the other in four steps:

1. 1 / u to 1 / t costs h t / 23.
2. R to g costs h |ln R - ln g| / t. That logarithm is V (t^2 - u^2) / 2 <= V t^4 / 24, less
   (n / 2)(-ln(1 - z) - z) <= n z^2 / (4 (1 - z)) <= V t^4 / 15, where z = p q u^2. Both parts are
   non-negative, so the cost is h V t^3 / 15.
3. A to B costs h |A - B| / t. As u^2 / (1 - z) - t^2 lies from -t^4 / 12 to 4 t^4 / 15,
   |A' - B'| <= 2 V t^4 / 15, and the cost is 2 h V t^4 / 75.
4. sin(s x t - B) to its tangent in B costs h B^2 / (2 t) <= h V^2 t^5 / 72.

Past 1/2, u > 0.49, so the first integral has at most pi exp(-0.12 V) / 0.49 left; by 1 / t <= 4 t
and t^2 <= 2 t^3 the second has at most exp(-V / 8). V times the total of all this falls with V, and
at V = 399 it is below 0.098 pi.

Checked: The modulus, the phase and the Fourier integrals for all n; constants; the bound at every j
within six deviations for four laws, and sampled up to n = 10^15.
"""

import math
from fractions import Fraction

import sympy
from flint import arb

from proofs.support.balls import ball, normal_cdf, normal_density, tail_ball, tail_cases
from proofs.support.symbolic import p, q, same


def test_the_modulus_and_the_phase():
    z = sympy.Symbol("z")  # exp(i t), so that u^2 = 2 - z - 1 / z
    square = 2 - z - 1 / z
    assert same((q + p * z) * (q + p / z), 1 - p * q * square)
    turning = (p * z / (q + p * z) + p / z / (q + p / z)) / 2 - p
    assert same(turning, -p * q * (q - p) * square / (2 * (1 - p * q * square)))


def test_the_fourier_integrals():
    t, x = sympy.symbols("t x", positive=True)
    density = sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi)
    transform = sympy.integrate(sympy.exp(-(t**2) / 2) * sympy.cos(x * t), (t, 0, sympy.oo))
    assert sympy.simplify(transform / sympy.pi - density) == 0  # Integrate in x for Phi.
    assert sympy.simplify(-density.diff(x, 2) - (1 - x**2) * density) == 0


def test_the_constants():
    t, z, variance, damping = Fraction(1, 2), Fraction(1, 16), arb(399), Fraction("0.979")
    assert 1 - t**2 / 12 >= damping
    assert 1 / (24 * (1 - t**2 / 24)) <= Fraction(1, 23)
    assert max(Fraction(1, 24), Fraction(1, 4) / (4 * (1 - z))) <= Fraction(1, 15)
    assert max(Fraction(1, 12), Fraction(1, 4) / (1 - z)) / 2 / 5 <= Fraction(2, 75)
    assert 2 * ball(t / 2).sin() > ball("0.49")

    def moment(power):
        half = arb(power + 1) / 2
        return half.gamma() / (2 * (ball(damping) * variance / 2) ** half)

    near = moment(1) / 23 + variance * (moment(3) / 15 + 2 * moment(4) / 75)
    near += variance**2 * moment(5) / 72
    far = arb.pi() * (-ball("0.12") * variance).exp() / ball("0.49") + (-variance / 8).exp()
    assert variance * (near + far) < ball("0.098") * arb.pi()


def scaled_error(j, n, p):
    variance = ball(n * p * (1 - p))
    x = ball(j + Fraction(1, 2) - n * p) / variance.sqrt()
    skew = ball(1 - 2 * p) * (1 - x * x) * normal_density(x) / (6 * variance.sqrt())
    return abs(tail_ball(j, n, p) - normal_cdf(x) - skew) * variance


def test_the_bound_at_its_smallest_variance():
    for p in map(Fraction, ("1/2", "1/5", "1e-9", "0.99")):
        n = math.ceil(399 / (p * (1 - p)))
        for j in range(int(n * p) - 120, int(n * p) + 121):
            assert scaled_error(j, n, p) < 0.098, (j, n, p)


def test_the_bound_on_wide_laws():
    for j, n, p in tail_cases(500):
        assert n * p * (1 - p) < 399 or scaled_error(j, n, p) < 0.098, (j, n, p)
