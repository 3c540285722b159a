"""How many of m new scores fall under the k-th of n."""

import math
from fractions import Fraction

from .fields import PastLimit, require
from .masses import masses
from .tails import TOO_CLOSE, limit_trials, mark

MAX_EXACT_TERMS = 3000


def falls_short(j: int, m: int, n: int, k: int, level: Fraction) -> bool:
    """Whether fewer than j of them do with a chance above the level, for 1 <= k <= n.

    They do if the lowest k + j - 1 of all n + m scores hold fewer than j new ones.

    Proofs: joint-count, checker-masses.
    """
    limit_trials(max(n, m))
    if j < 1:
        return False
    places = k + j - 1

    def ratio(x: int) -> tuple[int, int]:
        return (m - x) * (places - x), (x + 1) * (n - places + x + 1)

    scale, floor = mark(level, 0)
    start, lows = masses((places + 1) * (m + 1) // (n + m + 2), ratio, scale)
    cut = max(j - start, 0)
    if sum(lows[:cut]) > floor or (1 << scale) - sum(lows[cut:]) <= floor:
        return sum(lows[:cut]) > floor
    support = range(max(places - n, 0), min(m, places) + 1)
    require(len(support) <= MAX_EXACT_TERMS, TOO_CLOSE, PastLimit)
    weight, short, total = math.prod(ratio(x)[1] for x in support), 0, 0
    for x in support:
        above, below = ratio(x)
        short, total, weight = short + weight * (x < j), total + weight, weight * above // below
    return short * level.denominator > total * level.numerator
