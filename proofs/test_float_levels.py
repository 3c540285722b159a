"""A float level snaps to at most one simple fraction, and no short decimal moves.

Topic: Floating point.

Statement: At most one fraction with a denominator of up to 10^6 lies within 2^-52 of a float. If
there is one, it is the last convergent of the float with such a denominator. The float of a decimal
in (0, 1) with 12 significant digits or fewer means that decimal.

Assumptions: Legendre's theorem is taken as known: if |x - a / b| < 1 / (2 b^2), then a / b is a
convergent of x.

Proof: Two such fractions differ by at least 10^-12 > 2^-51. As 2^-52 < 1 / (2 * 10^12), the
fraction is a convergent, and a later one under the bound would be a second such fraction. A decimal
of under 16 digits in the normal range is what its float gives back when rounded to as many. So one
of 12 digits is recognised and not snapped, and it is its float's shortest decimal.

`may_move` runs Euclid's algorithm on x, the float cut to a multiple of 2^-62. A fraction a / b
within 2^-52 of the float is within 2^-51 of x, so it is a convergent of x too, and the remainder
there is below 2^11 b. No denominator of a convergent exceeds 2^62, so none overflows.

Checked: Constants; sampled against Fraction.limit_denominator, on both sides of the distance 2^-52.
"""

import random
from decimal import Decimal
from fractions import Fraction

import numpy as np

from certcp.inputs.levels import level, may_move

REACH = Fraction(1, 2**52)


def test_the_constants():
    assert Fraction(1, 10**12) > 2 * REACH


def test_snapping_against_the_standard_library():
    rng = random.Random(5)
    for _ in range(2000):
        bottom = rng.choice((rng.randrange(2, 100), rng.randrange(10**6 - 50, 10**6 + 50)))
        value = rng.randrange(1, bottom) / bottom + rng.randint(-6, 6) * 2.0**-54
        nearest = Fraction(value).limit_denominator(10**6)
        typed = len(Decimal(repr(value)).as_tuple().digits) <= 12
        snaps = abs(nearest - Fraction(value)) <= REACH and not typed
        assert level(value, "alpha") == (nearest if snaps else Fraction(repr(value))), value


def test_short_decimals_stay():
    rng = random.Random(6)
    for _ in range(1000):
        near = Fraction(rng.randrange(1, 9), rng.randrange(10**5, 10**6))
        for decimal in (Fraction(f"{float(near):.11e}"), Fraction(rng.randrange(1, 10**9), 10**9)):
            assert level(float(decimal), "alpha") == decimal


def test_every_float_that_moves_is_picked_out_of_an_array():
    rng = np.random.default_rng(0)
    bottoms = np.r_[2:200, 10**6 - 100 : 10**6 + 100]
    simple = np.r_[rng.integers(1, bottoms) / bottoms, 1 / bottoms]
    values = (simple + np.array([[-1.1], [-0.99], [0], [0.99], [1.1]]) * 2.0**-52).ravel()
    moves = np.array([level(x, "tau") != Fraction(repr(x)) for x in values.tolist()])
    assert moves.any()
    assert may_move(values)[moves].all()
    assert may_move(rng.random(10_000)).mean() < 0.01
