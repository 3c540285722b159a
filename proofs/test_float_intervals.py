"""Float interval ends enclose the exact interval.

Topic: Floating point.

Statement: The ends that `intervals` and `quantile_intervals` return, read as their shortest
decimals or as binary numbers, lie at or outside the exact ends y -+ t v.

Assumptions: Those of float-functions, with gradual underflow; w is the least positive float.

Proof: A number is within half a spacing of its float c, which is at most max(E |c|, W / 2), where E
and W are U and w in the column's own precision if that is coarser. `Scores.floats` gives t and v a
radius r of twice that, so t v is within s = r_t (v + r_v) + |t| r_v of the product m of the floats.
The upper end is c + ((2 E + 4 U) |c| + (m + ((1 + 16 U) s + 12 U |m|) + 4 W)).
The lower is its mirror.

Each rounding, and reading the result as its shortest decimal, loses at most U times the sizes of
the terms that it meets. The term m meets five roundings and the reading, and s under twelve. The
term c meets one and the reading, besides its own E. So each has more than it loses.

Underflow loses at most w / 2 from each of m, 12 U |m|, the two terms of s, the multiple of |c| and
the reading, and W / 2 from c itself: under 4 W in all. An overflow outward makes the end infinite.
One in m or s makes the margin infinite or NaN, and NaN is replaced by inf. An end that moves inward
stops at the largest float.

Checked: Sampled in fractions, from subnormal to overflowing values, in float64, float32 and text.
"""

import random
from fractions import Fraction

import numpy as np

import certcp
from certcp.inputs.numbers import extended


def texts(rng, low, high, count=250):
    return [f"{rng.uniform(1, 9):.20f}e{rng.randint(low, high)}" for _ in range(count)]


def columns():
    rng = random.Random(4)
    for kind, ranges in (
        (np.float64, [(-1, 1)] * 3),
        (np.float32, [(-1, 1)] * 3),
        (object, [(-1, 1)] * 3),
        (np.float32, [(-45, -38), (-45, -38), (-1, 1)]),
        (object, [(-325, -320), (-163, -160), (-163, -160)]),
        (object, [(-1, 1), (-326, -320), (305, 307)]),
        (np.float64, [(306, 307), (153, 154), (153, 154)]),
    ):
        centre, limit, scale = (texts(rng, *exponents) for exponents in ranges)
        signed = ([rng.choice("+-") + text for text in column] for column in (centre, limit))
        yield [np.array(column, kind) for column in (*signed, scale)]


def assert_enclosed(lower, upper, exact):
    for reading in (lambda end: extended(end, "end"), float):
        assert reading(lower) <= exact.lower, exact
        assert reading(upper) >= exact.upper, exact


def test_scaled_intervals():
    for centre, limit, scale in columns():
        ends = certcp.intervals(centre, limit, scale=scale)
        for lower, upper, y, t, v in zip(*ends, centre, limit, scale, strict=True):
            assert_enclosed(lower, upper, certcp.interval(y, t, scale=v))


def test_ends_that_cancel():
    margins = [Fraction(i, 997) for i in range(1, 300)]
    for kind in (np.float64, np.float32):
        low = np.array(margins, kind)
        ends = certcp.quantile_intervals(low, -low, margins)
        for lower, upper, y, t in zip(*ends, low, margins, strict=True):
            assert_enclosed(lower, upper, certcp.quantile_interval(y, -y, t))
