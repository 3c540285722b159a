"""Plans by plain search in integers, which share nothing with the package."""

import math
from fractions import Fraction
from functools import cache
from itertools import accumulate

from tests import oracles


def quantile_ranks(n, quantile, delta):
    lower = max(r for r in range(n + 1) if 1 - oracles.tail(n, r, quantile) <= delta / 2)
    return lower, min(s for s in range(1, n + 2) if oracles.tail(n, s, quantile) <= delta / 2)


def covers(j, m, n, k):
    """P(at least j of m new scores lie below the k-th of n)."""
    return sum(oracles.holdout_pmf(i, m, n, k) for i in range(j, m + 1)) if k >= 1 else 0


def at_most(n, p):
    """P(Bin(n, p) <= c) for each c, over the denominator of p to the power n."""
    hit, miss = p.numerator, p.denominator - p.numerator
    return accumulate(math.comb(n, i) * hit**i * miss ** (n - i) for i in range(n + 1))


def allowances(n, alpha, delta, good, beta):
    """Those that make a plan at this size."""
    most, least = delta * alpha.denominator**n, (1 - beta) * good.denominator**n
    found = []
    for c, (bad, fine) in enumerate(zip(at_most(n, alpha), at_most(n, good), strict=True)):
        if bad > most:
            break
        found += [c] * (fine >= least)
    return found


def alarms(total, n, k, bad, significance, power):
    """The allowances with which a study of so many rows keeps its significance and its power."""
    most = (1 - power) * bad.denominator**total
    powerful = [c for c, ways in enumerate(at_most(total, bad)) if ways <= most]
    rare = list(accumulate(oracles.holdout_pmf(total - c, total, n, k) for c in powerful))
    return [c for c in powerful if 1 - rare[c] <= significance]


def all_filled(least, n, shares):
    """P(every class has so many of n draws), one class at a time."""

    @cache
    def filled(rows, shares):
        if len(shares) == 1:
            return Fraction(rows >= least)
        p = shares[0] / sum(shares)
        counts = range(least, rows + 1)
        return sum(
            math.comb(rows, i) * p**i * (1 - p) ** (rows - i) * filled(rows - i, shares[1:])
            for i in counts
        )

    return filled(n, tuple(shares))
