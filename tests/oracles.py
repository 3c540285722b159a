"""Plain definitions in integers, which share nothing with the package."""

import math
from fractions import Fraction
from itertools import count


def tail(n, k, p):
    """P(Bin(n, p) >= k)."""
    hit, miss = p.numerator, p.denominator - p.numerator
    ways = sum(math.comb(n, i) * hit**i * miss ** (n - i) for i in range(max(k, 0), n + 1))
    return Fraction(ways, p.denominator**n)


def rank(n, alpha, delta=None):
    if delta is None:
        return next(k for k in count(1) if Fraction(k, n + 1) >= 1 - alpha)
    miss, hit = alpha.numerator, alpha.denominator - alpha.numerator
    allowed, ways = delta * alpha.denominator**n, 0
    for k in range(n, -1, -1):
        ways += math.comb(n, k) * hit**k * miss ** (n - k)
        if ways > allowed:
            return k + 1
    raise AssertionError("the whole law has mass 1, which exceeds delta")


def min_size(alpha, delta=None, order=1):
    return next(n for n in count(order) if rank(n, alpha, delta) <= n + 1 - order)


def holdout_pmf(j, m, n, k):
    """P(exactly j of m new scores lie below the k-th of n)."""
    if k > n:
        return Fraction(j == m)
    ways = math.comb(j + k - 1, j) * math.comb(m - j + n - k, m - j)
    return Fraction(ways, math.comb(n + m, m))
