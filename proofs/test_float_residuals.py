"""Float residuals with a radius order the exact residuals.

Topic: Floating point.

Statement: Each exact score (y - f, its size, either over a scale, or the larger of two
differences) lies between its key less and plus its radius, as those are rounded. Order statistics
and counts taken through these bounds are exact.

Assumptions: Each input lies within its radius of its float centre (float-intervals), and the scale
is positive. U = 2**-53.

Proof: Let x and y have radii r and s, and d be x - y rounded. The exact difference is within
r + s + U |d| of d. The shipped radius (r + s)(1 + 16 U) + 4 U |d| loses at most 4 U of itself to
its own rounding and that of d -+ radius, and the latter costs U |d| more, so it is enough. Sums
and differences do not underflow inexactly, and r and s each hold a spare half of the smallest
float. For a divisor v within e < v of the scale and a numerator within R of d, the exact quotient
is within (R + |d / v| e) / (v - e) of d / v. That takes six roundings, which the same factor and
term cover. 2**-1070 covers underflow, also that of d / v, since e / (v - e) < 2 for every float
v > e. If e >= v or anything overflows, the radius is not finite and the bounds become -inf and inf.
Taking a size or the larger of two moves a value by no more than the larger radius.

Short decimals need no radius. In the normal range, a decimal of at most 15 digits is the shortest
decimal of its float, and no two share a float. So if a key is the float of w / 10**s, for a whole
|w| <= 10**14 and s <= 12, it means exactly that. Such w subtract exactly, and one division gives
the float that means the difference.

The k-th smallest score lies between the k-th smallest lower bound and the k-th smallest upper
bound. A score whose upper bound is below the first is strictly smaller, and one whose lower bound
is above the second is strictly larger; the rest are sorted exactly (exact-arrays).

Checked: Sampled against fractions, on cancelling, tied, tiny and huge decimal text and float32.
"""

import random
from fractions import Fraction

import numpy as np
import pytest

from certcp.inputs.numbers import extended
from certcp.scores.columns import as_scores
from tests.scores.formulas import overshoots, residuals


def column(rng, offset, exponent, narrow):
    texts = [f"{offset + rng.randint(1, 9)}e{exponent}" for _ in range(25)]
    return np.array(texts).astype(narrow) if narrow else texts


@pytest.mark.parametrize(
    ("offset", "exponent", "narrow"),
    [
        (0, -1, False),
        (10**17, -9, False),
        (10**6, -3, "f4"),
        (10**13, -7, "f8"),
        (10**15, -3, "f8"),
        (0, -1, "f8"),
        (0, -324, False),
        (0, 307, False),
    ],
)
def test_against_fractions(offset, exponent, narrow):
    rng = random.Random(exponent)
    for shift in (-323, -2, 300):
        y, f, g = (column(rng, offset, exponent, narrow) for _ in range(3))
        v = column(rng, 0, shift, False)
        rows = [[extended(x, "x") for x in row] for row in zip(y, f, g, v, strict=True)]
        y, f, g, v = map(as_scores, (y, f, g, v))
        for scores, exact in (
            (residuals(y, f, None, signed=False), [abs(a - b) for a, b, _, _ in rows]),
            (residuals(y, f, v, signed=True), [(a - b) / d for a, b, _, d in rows]),
            (overshoots(y, f, g), [max(b - a, a - c) for a, b, c, _ in rows]),
        ):
            for value, lower, upper in zip(exact, *scores._key_bounds(), strict=True):
                assert float(lower) <= value <= float(upper) or value == extended(lower, "key")
            assert [extended(scores.order_statistic(k + 1), "x") for k in range(25)] == sorted(
                exact
            )
            for value in (*exact[:5], Fraction(0)):
                counts = sum(x < value for x in exact), sum(x <= value for x in exact)
                assert scores.position(value) == counts
