"""The normal approximation in floats, expanded about a nearby point, still encloses the tail.

Topic: Floating point.

Statement: For |z| <= 4, `tangent_at` gives phi(z) to a relative 40 U and Phi(z) to within 128 U.
With s^2 = n p q and h = (j + 1/2 - np) / s - z, the centre that `by_normal` gives is within
0.1 / s^2 + |h| (|h| / 8 + 0.1 / s) + 256 U of F, for every h.

Assumptions: Those of float-functions and normal-bound, and n <= 10^15 + 1.

Proof: Errors are in U. The density has 8 from rounding z^2 / 2 <= 8, 24 from the exponential, and 4
from its constant. Phi(z) - 1/2 = z phi(z) sum z^(2 i) / (2 i + 1)!!, a series of positive terms in
which term i has 3 i more roundings. With g = (Phi - 1/2) / phi we have g' = 1 + z g, so the mean of
i, weighted by the terms, is (z^2 - 1 + z / g) / 2 <= 8. Term 40 is below U at z = 4, where it is
largest, so there are at most 40 additions. The first term exceeds 2^-13, and while the ratio
z^2 / (2 i + 3) is above 1/2 we have i < 15; so a term below U comes after that, and the rest add
less than it. The total is (40 + 24 + 40 + 1) / 2 + 4 + 1 < 128.

By Taylor's theorem, moving from z by h changes Phi by phi(z) h to within max |phi'| h^2 / 2
<= 0.121 h^2, and the skewness term by at most |h| max |(x^3 - 3 x) phi| / (6 s) <= 0.092 |h| / s.
Add 0.098 / s^2 from normal-bound.

As for rounding, 1 / s has a relative error of 4 and the gap, even one step on, an error of
3 |d| + 5. So h is off by at most 10 |h| + 9 |z| + 1, and the centre by less than 140 + 24 |h|. The
radius has 256 U, 0.002 / s^2, 0.004 h^2 and 0.008 |h| / s to spare, and s < 2^24. That covers these
errors, its own roundings, and those of the comparison with a target.

Checked: The series' equation and the critical points symbolically; constants; sampled against
balls. The shipped radius, its use on both sides of a crossing, and the guard on the variance.
"""

import math
import random
from fractions import Fraction
from unittest import mock

import numpy as np
import sympy
from flint import arb

from certcp.binomial import quantiles
from certcp.binomial.float_arrays import ARRAYS
from certcp.binomial.float_tails import (
    NORMAL_REACH,
    NORMAL_VARIANCE,
    by_normal,
    gap_below_mean,
    rate_of,
    tangent_at,
)
from certcp.binomial.quantile_search import MISSES, confirmed_by_normal
from certcp.exact.floats import SCALARS
from proofs.support.balls import U, ball, error, normal_cdf, normal_density, tail_ball, tail_cases

x = sympy.Symbol("x", real=True)
DENSITY = sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi)


def largest(function):
    """The greatest size of a polynomial times the density, which vanishes at infinity."""
    return max(abs(function.subs(x, root)) for root in sympy.solve(function.diff(x), x))


def test_the_series_equation():
    g = sympy.erf(x / sympy.sqrt(2)) / 2 / DENSITY
    assert sympy.simplify(g.diff(x) - 1 - x * g) == 0


def test_the_constants():
    assert largest(DENSITY.diff(x)) / 2 < 0.121
    assert largest(((1 - x**2) * DENSITY).diff(x)) / 6 < 0.092
    z = arb(NORMAL_REACH)
    assert normal_density(z) > 2.0**-13
    assert normal_density(z) * z**80 / math.prod(range(1, 82, 2)) < ball(U)
    assert error(1 / math.sqrt(math.tau), normal_density(arb(0))) < 3 * normal_density(arb(0))
    assert NORMAL_VARIANCE * (1 - 4 * U) >= 399
    assert 1000 * U < 0.008 / 2**24


def test_the_tangent_against_balls():
    points = np.linspace(-NORMAL_REACH, NORMAL_REACH, 601)
    together = zip(*tangent_at(ARRAYS, points), strict=True)
    for z, cdf, density in (*together, *(tangent_at(SCALARS, z) for z in points.tolist())):
        assert error(cdf, normal_cdf(arb(z))) < 58, z
        assert error(density, normal_density(arb(z))) < 36 * density, z


def test_the_enclosure_against_balls():
    rng, checked = random.Random(3), 0
    narrowest = [(j, 400_400, Fraction(1, 1000)) for j in range(320, 480, 2)]
    for j, n, p in (*narrowest, *tail_cases(700)):
        rate = rate_of(*p.as_integer_ratio())
        if n * p * (1 - p) < 399:
            continue
        gap, tail = gap_below_mean(float(j), float(n), rate), tail_ball(j, n, p)
        own = (0.5 - gap) / math.sqrt(n * rate.p * rate.q)
        for z in (own, own + rng.uniform(-1e-4, 1e-4), own + rng.uniform(-0.3, 0.3), -1.0):
            tangent = tangent_at(SCALARS, min(max(z, -NORMAL_REACH), NORMAL_REACH))
            centre, radius = by_normal(SCALARS, float(n), rate, gap, tangent)
            assert abs(tail - centre) < radius, (j, n, p, z)
            checked += 1
    assert checked > 500


def test_the_shipped_radius_is_the_stated_one():
    """No sample would notice its slack being spent, so it is read off."""
    for deviation, h in ((32, 0.25), (32, -0.25), (2**23, 0)):
        gap, tangent = 0.5 - (1 + h) * deviation, tangent_at(SCALARS, 1.0)
        _, radius = by_normal(SCALARS, 4.0 * deviation**2, rate_of(1, 2), gap, tangent)
        stated = 0.1 / deviation**2 + abs(h) * (abs(h) / 8 + 0.1 / deviation) + 256 * float(U)
        assert math.isclose(radius, stated, rel_tol=1e-9)


def test_a_crossing_is_confirmed_only_beyond_both_radii():
    n, j, rate, tangent = 4000.0, 950.0, rate_of(1, 4), tangent_at(SCALARS, -1.8)
    for step, side in ((0, 1), (1, -1)):
        centre, radius = by_normal(SCALARS, n, rate, n / 4 - j - step, tangent)
        for share in (0.99, 1.01):
            target = centre + side * share * radius
            assert confirmed_by_normal(SCALARS, MISSES, n, j, rate, target, tangent) == (share > 1)


def test_a_narrow_law_is_never_decided_by_the_normal_bound():
    """Here the bound is not proved. With no other try allowed, the floats must then give up."""
    delta = Fraction(1, 5)
    with mock.patch.object(quantiles, "try_position", lambda *given: (False, given[3])):
        for n in (400, 1000, 1600, 1610, 10**5):
            target = quantiles.float_target(delta, mirrored=False)
            confirmed, _ = quantiles._crossing(MISSES, n, rate_of(1, 2), target)
            assert confirmed == (n / 4 > NORMAL_VARIANCE + 1), n
