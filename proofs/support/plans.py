"""Small plans, and their chance of failure in integers."""

from fractions import Fraction
from functools import cache

from tests import oracles

WINDOWS = [
    tuple(None if text == "-" else Fraction(text) for text in row.split())
    for row in ("1/10 1/10 1/10 -", "1/5 1/5 1/8 1/8", "1/2 1/20 1/5 1/6", "4/5 3/5 1/10 1/8")
]
"""(alpha, delta, below, above)."""


@cache
def failure(n, alpha, below, above):
    k = oracles.rank(n, alpha)
    too_high = 0 if above is None else 1 - oracles.tail(n, k, 1 - alpha + above)
    return oracles.tail(n, k, 1 - alpha - below) + too_high
