"""A cubic bounds the normal deviate of a binomial tail, so that tails can be ordered cheaply.

Topic: The checker.

Statement: Let u = j + 1, v = n - j, N = u + v <= 2^64, s^2 = uv / N >= 16, b = (v - u) / N and
x = (Np - u) / s, with |x| <= s / 2. Then F(j; n, p) = Phi(-z) for a z within (|x|^3 + 2.1) / s^2 of
x - b (x^2 - 1) / (3s). `checker.deviate` returns integers below and above 2^128 z, and
`checker.KnownTails` gives only true signs.

Assumptions: What `KnownTails` is told by `settle` is true.

Proof: F = P(B > p) for B from Beta(u, v). Let c = u / N and m = c (1 - c) <= 1/4. For t in (0, 1)
put e = (t - c) / m, A = t (1 - t) / m = 1 + a and k = m e^2, so that a = be - k = (1 - t - c) e and
|a| <= |e|. Let y have the sign of e, with m y^2 / 2 = c ln(c / t) + (1 - c) ln((1 - c) / (1 - t)).
Then y dy = e de / A. So W = s y(B) has a density proportional to exp(-w^2 / 2) h(w / s), where
h = y / e, and h^2 is the mean of 1 / A(Se) for S of density 2S on (0, 1). As 1 / A is convex, its
chord gives h^2 <= 1/3 + 2 / (3A); and Jensen's inequality gives h^2 >= 1 / M, with
M = 1 + 2a / 3 + k / 6.

1. In y, e^2 (ln h)'' = h^2 A (A + 1 + k) - 1 / h^2 - A, which rises with h^2. At the upper bound it
   is 2a^2 / (3 (A + 2)) + a^2 / 3 + (A + 2) k / 3 <= e^2, as mA <= 1/4. At the lower it
   is (k (1/2 + 11a / 18) - a^2 / 9 - k^2 / 36) / M >= -(a^2 + k) / 3 >= -e^2, since a > -1 gives
   M > 1/3 + k / 6. So the density of W is exp(-U), with U'' within L = 1 / s^2 of 1.
2. Let z(w) be the normal quantile of P(W <= w). Write I(r) for the density of W at its r-quantile,
   and J(r) for that of a normal law of variance 1 / K. Then I I'' = -U'', J J'' = -K, and both
   vanish at 0 and 1. If U'' >= K, then J - I has no positive maximum, since J'' > I'' wherever
   J > I; and likewise in reverse. So z'(w)^2 is within L of 1, and z' within 0.51 L.
3. At t = p, e = x / s and A >= 1/2. The two bounds on h^2, with 1 / sqrt(M) >= (3 - M) / 2 and
   h <= (1 + h^2) / 2, put h - 1 + be / 3 from 0 to k / 3 + a^2 / (3A) <= 3e^2 / 4. So w = xh is
   within 0.75 L |x|^3 of x - b x^2 / (3s), |w| <= 1.3 |x|, and U'(0) = b / (3s).
4. E[W U'(W)] = 1 gives (1 - L) E[W^2] <= 1 + E|W| / 12, so E|W| <= 1.08. E[U'(W)] = 0 puts E[W]
   within 1.08 L of -b / (3s). E[z(W)] = 0 puts z(w) - w within 0.51 L (|w| + 1.08) of -E[W]. The
   errors add up to at most L (0.75 |x|^3 + 0.67 |x| + 1.64) <= L (|x|^3 + 2.1).

In units of 2^-128, the stored 1 / s is off by less than 1 and x by less than d = s^2 / 2 + 1. The
centre is then off by less than 2d and the radius by less than d. As s^2 <= 2^62, that is less than
the 0.9 L which the code adds. Last, Phi(-z) falls as z rises. A bisection finds a precedent whose
first deviate lies on the right side, the code compares the last, and there are at most two.

Checked: The identities, for all values; constants; every j of small laws and samples up to
n = 10^15, against Arb balls; precedents against sums in fractions.
"""

import math
import random
from fractions import Fraction

import sympy

from certcp import checker
from proofs.support.balls import ball, normal_cdf, tail_ball
from proofs.support.symbolic import same

ONE = 2**128


def test_the_identities():
    c, e, y, share = sympy.symbols("c e y share")
    m, b = c * (1 - c), 1 - 2 * c
    t, k = c + m * e, m * e**2
    a = b * e - k
    assert same(t * (1 - t) / m, 1 + a)
    assert same(a, (1 - t - c) * e)
    assert same((-c * sympy.log(t) - (1 - c) * sympy.log(1 - t)).diff(e) / m, e / (1 + a))
    mean = 1 + 2 * a / 3 + k / 6
    assert same(sympy.integrate(2 * share * (1 + a).subs(e, share * e), (share, 0, 1)), mean)

    def slope(f):
        return f.diff(y) + f.diff(e) * y * (1 + a) / e

    def curve(square):
        return square * (1 + a) * (2 + a + k) - 1 / square - (1 + a)

    assert same(e**2 * slope(slope(sympy.log(y) - sympy.log(e))), curve(y**2 / e**2))
    chord = (3 + a) / (3 * (1 + a))
    assert same(curve(chord), 2 * a**2 / (3 * (3 + a)) + a**2 / 3 + (3 + a) * k / 3)
    assert same(curve(1 / mean) * mean, k * (9 + 11 * a) / 18 - a**2 / 9 - k**2 / 36)
    assert same((1 + chord) / 2 - 1 + b * e / 3, k / 3 + a**2 / (3 * (1 + a)))


def test_the_constants():
    most, slope, size = Fraction(1, 16), Fraction("0.51"), Fraction("1.08")
    assert (1 - slope * most) ** 2 <= 1 - most
    assert (1 - most) * size**2 >= 1 + size / 12
    assert Fraction("1.3") ** 2 >= Fraction(1, 3) + Fraction(4, 3)
    assert slope * Fraction("1.3") <= Fraction("0.67")
    assert (1 + slope) * size <= Fraction("1.64")
    peak = (ball("0.67") * 4 / 3).sqrt()
    assert ball("0.67") * peak - peak**3 / 4 + ball("1.64") < ball("2.1")
    assert Fraction(3 * (2**61 + 1), ONE) < Fraction("0.9") / 2**62


def laws():
    for n, p in ((63, "1/2"), (64, "1/2"), (200, "0.1"), (400, "6/7"), (10**9, "3e-8")):
        yield from ((j, n, Fraction(p)) for j in range(min(n, 400)))
    draw = random.Random(4)
    for _ in range(300):
        n, p = draw.randrange(10**3, 10 ** draw.randint(4, 15)), draw.choice([1, 20, 50, 93])
        j = int(n * p / 100 + draw.uniform(-9, 9) * math.sqrt(n * p * (100 - p)) / 100)
        yield min(max(j, 0), n - 1), n, Fraction(p, 100)


def test_the_bounds_are_the_stated_ones_and_hold():
    for j, n, p in laws():
        low, high = checker.deviate((j, n, p))
        variance, gap = Fraction((j + 1) * (n - j), n + 1), (n + 1) * p - (j + 1)
        if variance < 16 or abs(gap) > variance / 2:
            assert (low, high) == (-math.inf, math.inf)
            continue
        s = ball(variance).sqrt()
        x, skew = ball(gap) / s, ball(Fraction(n - 2 * j - 1, n + 1))
        centre, radius = x - skew * (x * x - 1) / (3 * s), (abs(x * x * x) + 3) / (s * s)
        low, high = ball(Fraction(low, ONE)), ball(Fraction(high, ONE))
        assert abs(low - centre + radius) + abs(high - centre - radius) < ball(Fraction(1, 2**62))
        if gap < 0:  # Balls resolve the smaller tail.
            j, p, low, high = n - 1 - j, 1 - p, -high, -low
        assert normal_cdf(-high) < tail_ball(j, n, p) < normal_cdf(-low), (j, n, p)


def test_precedents_give_true_signs_and_spare_half_of_the_work():
    draw, half, level = random.Random(5), Fraction(1, 2), Fraction(1, 3)
    tails = [(j, n, half) for n in range(300, 330, 3) for j in range(120, 170)]
    tails += [(3, 12, half), (4, 12, half), (5, 12, half), (60, 300, half)]  # With no deviate.
    values = {tail: checker.exactly(tail) for tail in tails}
    for count in (1, 2):
        asked = []

        def sign(some):
            total = sum(map(values.get, some))
            return (total > level) - (total < level)

        def settle(some, asked=asked):
            asked.append(some)
            return sign(some) if len(asked) % 5 else 0

        precedents = checker.KnownTails(settle)
        for _ in range(3000):
            some = draw.choices(tails, k=count)
            found = precedents.side(some)
            assert found == sign(some) or (found == 0 and asked[-1] is some and not len(asked) % 5)
        assert len(asked) < 1500
