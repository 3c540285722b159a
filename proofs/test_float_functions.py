"""exp, Stirling's remainder and the deviance, from correctly rounded operations alone.

Topic: Floating point.

Statement: `split_exp` is within a relative (2 |x| + 8) U for |x| <= 2^40. `stirling_remainder` is
within 2 U. `deviance` is within (200 D + 8) U of D = x ln(x / m) - e, where e = x - m, for
1 <= x <= 2^50 and 2^-200 <= m <= 2^50, given m to a relative 2 U and e to within (5 |e| + 6) U.

Assumptions: IEEE 754 binary64, rounding to nearest. Errors below are counted in U and to first
order; every total is over 10% short of its claim, which covers the products of errors.

Proof: Exponential. LN2 is off by a relative 0.31, so y = x - power ln 2 is off by
1.31 (|x| + 0.35) + 0.35, and |y| < 0.35. Horner's rule puts at most 2 i + 2 roundings on term i,
which is (2 |y| + 2) exp(2 |y|) < 5.5 relative to the sum. The series stops at degree 13, which
costs 0.1. In all, 1.31 |x| + 6.5.

Stirling. The table is correctly rounded. From 16 on, the series is within its first omitted term,
691 / (360360 x^11) < 0.99 U, and a few roundings of a number below 1/192 add 0.1.

Deviance. Let M = m 2^shift be within a factor sqrt 2 of x, v = (x - M) / (x + M) and
P(v) = 2 artanh v - 2 v. Then |v| < 0.1716, and with moved = m - M and near = x - M,

    D = A + moved + G,   A = x shift ln 2,   G = v near + x P(v) >= 0.

The ratio c = x P / (v near) lies from -0.049 to 0.069, so nothing in G cancels. x + M and the
division put 4 roundings on v, which move G by 4 (1 + 0.208) / 0.951 of itself; with the series (7
on c, and 0.05 for its end) and two last operations, G has a relative error of 8. Its slope in near
is 2 v + v^2 / (1 - v), at most 0.38 in size.

If shift = 0, then moved = A = 0 exactly and near = e. The error is 8 G, plus
5 (2 + 0.208) / 0.951 G from the relative error of e, plus 0.38 * 6: within 20 D + 2.3.

Otherwise x / m is outside (1 / sqrt 2, sqrt 2). D / |e| is the mean of |ln| between 1 and x / m, so
it is least at those two ends, and |e| <= 6.13 D. Also |moved| <= 2.42 |e|, |near| <= 1.42 |e|,
G <= 0.27 |e| and |A| <= D + G + |moved|. The errors are 2.31 |A|, 3 |moved|, |A + moved| <= D + G,
0.38 (5 |e| + 6 + 3 |moved| + |near|), 8 G, and D for the last sum: within 134 D + 2.3.

That needs the computed v to stay below 0.1716, as it does while x >= 2^-20 m. For smaller x, near
has lost its digits: it is off by up to 8.01 m U <= 1.01, against x + M > 1.7. Even so |v| < 0.77,
where the slope is below 4, and D > 0.999 m. The errors then total less than 50 D.

Checked: The identities for all x and m; constants; every coefficient and table entry; sampled, with
inputs moved to the edges of their stated errors.
"""

import math
import random
from fractions import Fraction

import numpy as np
import sympy
from flint import arb
from numpy.polynomial import Polynomial

from certcp.binomial.float_arrays import ARRAYS
from certcp.exact.floats import LN2, SCALARS, deviance, halves, split_exp, stirling_remainder
from proofs.support.balls import U, ball, error, log_uniform
from proofs.support.symbolic import same


def test_the_identities_of_the_deviance():
    v, total, mean, shifted = sympy.symbols("v total mean shifted")  # shifted is shift ln 2
    x, scaled, near = total * (1 + v) / 2, total * (1 - v) / 2, total * v
    series = 2 * sympy.atanh(v) - 2 * v
    direct = x * (shifted + 2 * sympy.atanh(v)) - (x - mean)
    assert same(direct, x * shifted + (mean - scaled) + v * near + x * series)
    assert same(x * series.diff(v) / near, v / (1 - v))


def test_the_constants_of_exp_and_stirling():
    y, unit = ball("0.35"), ball(U)
    assert error(LN2, arb(2).log()) < 0.31 * LN2
    assert arb(2).log() / 2 + 6 * 2**40 * unit < y
    horner, rest = (2 * y + 2) * (2 * y).exp(), y**14 / math.factorial(14) * (2 * y).exp() / unit
    assert 1.31 * y + y + horner + rest < 6.5
    omitted = abs(sympy.bernoulli(12)) / (12 * 11)
    assert omitted == Fraction(691, 360360) < Fraction("0.99") * U * 16**11


def test_the_constants_of_the_deviance():
    root, v = arb(2).sqrt(), ball("0.1716")
    assert (root - 1) / (root + 1) + 2.0**-26 < v
    for edge in (v, -v):  # Each of these is monotone in v.
        assert -0.049 < (1 + edge) * (edge.atanh() - edge) / edge**2 < 0.069
        assert abs(edge / (1 - edge)) < 0.208
        assert abs(2 * edge + edge**2 / (1 - edge)) < 0.38
    assert (1 + v) * v**21 / (23 * (1 - v * v)) / 0.951 < ball(U) / 20
    assert 4 * 1.208 / 0.951 + 7 * 0.069 + 0.05 + 2 < 8
    assert 8 + 5 * 2.208 / 0.951 < 20
    for ratio, scale in ((root, 2), (1 / root, 0.5)):
        assert abs(ratio - 1) < 6.13 * (ratio * ratio.log() - ratio + 1)
        assert abs(1 - scale) < 2.42 * abs(ratio - 1)
    moved, near, g = 2.42, 1.42, 0.27
    assert 0.1716 * 1.069 * near < g
    per_excess = 2.31 * (g + moved) + 3 * moved + g + 0.38 * (5 + 3 * moved + near) + 8 * g
    assert 6.13 * per_excess + 2.31 + 1 + 1 < 134
    assert 0.1716 + 1.01 / 1.7 < 0.77
    assert 2 * 0.77 + 2 * 0.77**2 / (1 - 0.77**2) / 1.7 < 4
    assert (4 * 8.01 + 3 + 1 + 1 + 1) / 0.999 < 50


def test_every_coefficient_is_correctly_rounded():
    """Samples cannot see the late ones, so the shipped code runs on an unknown, with no shift."""
    kit = SCALARS._replace(floor=lambda _: 0, frexp=lambda _: (0, 0), look_up=lambda *x: x[-1])
    series, _ = split_exp(kit, Polynomial([0, 1]))
    assert list(series) == [1 / math.factorial(i) for i in range(14)]
    series = deviance(kit, 1.0, 1.0, Polynomial([0, 2]))  # 2 v^2 + P(v)
    assert list(series) == [0, 0, 2, *(i % 2 * 2 / i for i in range(3, 22))]
    inverse = sympy.Symbol("inverse")
    series = sympy.Poly(stirling_remainder(kit, 1 / inverse), inverse)
    terms = [sympy.bernoulli(i) / (i * (i - 1)) for i in (10, 8, 6, 4, 2)]
    assert series.monoms() == [(i,) for i in (9, 7, 5, 3, 1)]
    assert list(map(float, series.coeffs())) == list(map(float, terms))


def test_each_half_has_26_bits():
    rng = random.Random(0)
    for x in (float(rng.getrandbits(53)) for _ in range(2000)):
        high, low = map(int, halves(x))
        assert high + low == x
        assert all(len(f"{abs(half):b}".strip("0")) <= 26 for half in (high, low))


def test_exp_against_balls():
    rng = random.Random(1)
    points = [rng.choice((-1, 1)) * log_uniform(rng, 1e-3, 2**40) for _ in range(1500)]
    points += [(i + 0.5) * LN2 + step for i in range(-3, 3) for step in (-1e-9, 1e-9)]
    for x, *in_array in zip(points, *split_exp(ARRAYS, np.array(points)), strict=True):
        mantissa, power = split_exp(SCALARS, x)
        assert [mantissa, power] == in_array
        true = (x - power * arb(2).log()).exp()
        assert error(mantissa, true) < (1.31 * abs(x) + 6.5) * true, x


def test_stirling_against_balls():
    points = [*map(float, range(1, 200)), *(10.0**power for power in range(3, 16))]
    for x, in_array in zip(points, stirling_remainder(ARRAYS, np.array(points)), strict=True):
        true = arb(x + 1).lgamma() - (2 * arb.pi() * x).log() / 2 - x * (arb(x).log() - 1)
        assert stirling_remainder(SCALARS, x) == in_array
        assert error(in_array, true) < (true if x < 16 else 1.1), x


def pushed(value, allowed, side):
    """The float furthest to that side of the value, among those within `allowed` of it."""
    edge = value + side * allowed
    near = float(edge)
    return near if side * (Fraction(near) - edge) <= 0 else math.nextafter(near, -side * math.inf)


def test_deviance_against_balls():
    rng = random.Random(2)
    for _ in range(3000):
        x = int(log_uniform(rng, 1, 2**50))
        factors = (
            1 + rng.uniform(-3, 3) / (3 + math.sqrt(x)),
            2 ** (rng.choice((-1.5, -0.5, 0.5, 1.5)) + rng.uniform(-1e-3, 1e-3)),
            log_uniform(rng, 2.0**-200, 2**50) / x,
            2**50 / x,
        )
        mean = min(x * Fraction(rng.choice(factors)), 2**50) * (1 - U * Fraction(rng.random()))
        given_mean = pushed(mean, 2 * U * mean, rng.choice((-1, 1)))
        excess = pushed(x - mean, (5 * abs(x - mean) + 6) * U, rng.choice((-1, 1)))
        true = x * ball(x / mean).log() - ball(x - mean)
        found = deviance(SCALARS, float(x), given_mean, excess)
        assert error(found, true) < 134 * true + 2.3, (x, mean)
