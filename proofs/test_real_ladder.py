"""A `Real` compares and rounds as the exact number does.

Topic: Floating point.

Statement: A comparison returns the true sign or raises LimitError. `bounds` gives the value rounded
down and rounded up, and `float` gives the nearest float.

Assumptions: Arb's balls hold their values. Beyond 10^+-5000, `bounds` may be one digit wider.

Proof: A sign is taken only from a ball that excludes zero, or from an exact difference. For
`bounds`, a ball is scaled by a power of ten and its ends are rounded outward, to three more digits
than were asked for. At most one decimal of the asked length lies between them, and an exact
comparison says on which side of it the value lies. For `float`, the two ends round to one float or
to neighbours, and an exact comparison with the midpoint of those decides.

Checked: Sampled against fractions, at ties and at distances from 2^-30 to 2^-4000.
"""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

import certcp
from tests import oracles

CASES = [(4, 4, "4/5"), (54, 28, "1/2"), (55, 20, "1/2"), (900, 820, "9/10"), (700, 3, "1/997")]


def tails():
    for n, k, p in CASES:
        yield certcp.binomial_tail(n, k, p), oracles.tail(n, k, Fraction(p))


def test_comparisons():
    for real, exact in tails():
        assert real.compare(exact) == 0
        for bits in (30, 50, 130, 600, 4000):
            for side in (-1, 1):
                assert real.compare(exact * (1 - Fraction(side, 2**bits))) == side


def test_roundings():
    for real, exact in tails():
        assert float(real) == float(exact)
        for digits in (1, 4, 15, 54, 300):
            contexts = Context(digits, ROUND_FLOOR), Context(digits, ROUND_CEILING)
            assert real.bounds(digits) == tuple(
                x.divide(*exact.as_integer_ratio()) for x in contexts
            )
